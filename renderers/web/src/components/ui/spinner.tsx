// The sign that something is under way.

import { LoaderCircleIcon } from "lucide-react";
import { cn } from "@/lib/cn";

export function Spinner({ className }: { className?: string }) {
  return <LoaderCircleIcon className={cn("motion-safe:animate-spin", className)} />;
}
