// Text inputs.

import type { ComponentProps } from "react";
import { cn } from "@/lib/cn";

const FIELD =
  "w-full min-w-0 rounded-lg border border-input bg-card px-3 text-base shadow-xs outline-offset-[-1px] placeholder:text-muted-foreground aria-invalid:border-destructive sm:text-sm";

export function Input({ className, ...props }: ComponentProps<"input">) {
  return <input className={cn(FIELD, "h-9", className)} {...props} />;
}

export function Textarea({ className, ...props }: ComponentProps<"textarea">) {
  return (
    <textarea
      className={cn(FIELD, "field-sizing-content max-h-80 min-h-20 py-2", className)}
      {...props}
    />
  );
}
