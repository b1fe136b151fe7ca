// The frame around the server's confirmations. It has a colour and a band that no component offers,
// and it reaches past the column's edges, where every other surface is clipped.

import {
  type LucideIcon,
  ShieldAlertIcon,
  ShieldCheckIcon,
  ShieldEllipsisIcon,
  ShieldOffIcon,
  ShieldQuestionMarkIcon,
  ShieldXIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import { cn } from "@/lib/cn";
import { ShowsWholeValues } from "./context";

const ASKING = "border-seal/70 *:first:bg-seal/15 *:first:text-warning";
const QUIET = "*:first:bg-muted *:first:text-muted-foreground";
const DONE = "border-success/35 *:first:bg-success/10 *:first:text-success";
const FAILED = "border-destructive/35 *:first:bg-destructive/10 *:first:text-destructive";

const LOOKS = new Map<string, [LucideIcon, title: string, look: string]>([
  ["pending", [ShieldAlertIcon, "Needs your confirmation", `${ASKING} ring-4 ring-seal/10`]],
  ["running", [ShieldEllipsisIcon, "Confirmed, and running", ASKING]],
  ["committed", [ShieldCheckIcon, "Confirmed and done", DONE]],
  ["failed", [ShieldXIcon, "Confirmed, but it failed", FAILED]],
  ["unknown", [ShieldQuestionMarkIcon, "Outcome unknown", ASKING]],
  ["dismissed", [ShieldOffIcon, "Not confirmed", QUIET]],
  ["expired", [ShieldOffIcon, "Not confirmed in time", QUIET]],
]);

export function ConfirmationCard({ status, children }: { status: string; children: ReactNode }) {
  const [Icon, title, look] = LOOKS.get(status) ?? [ShieldEllipsisIcon, "Confirmation", QUIET];
  return (
    <section
      aria-label="Confirmation"
      data-status={status}
      className={cn("confirmation -mx-2 overflow-clip rounded-2xl border bg-card shadow-xs", look)}
    >
      <header className="flex h-10 items-center gap-2 px-4 text-[13px] font-medium sm:px-5">
        <Icon className="size-4 shrink-0" />
        <span aria-live="polite">{title}</span>
        <span className="ml-auto text-xs font-normal max-sm:hidden">
          From the harness, not the model
        </span>
      </header>
      <div className="p-4 sm:p-5">
        <ShowsWholeValues value>{children}</ShowsWholeValues>
      </div>
    </section>
  );
}
