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

const ASKING = { frame: "border-seal/70", band: "bg-seal/15 text-warning" };
const PENDING = { ...ASKING, frame: "border-seal/70 ring-4 ring-seal/10" };
const DONE = { frame: "border-success/35", band: "bg-success/10 text-success" };
const FAILED = { frame: "border-destructive/35", band: "bg-destructive/10 text-destructive" };
const QUIET = { frame: "", band: "bg-muted text-muted-foreground" };

const LOOKS = new Map<string, [LucideIcon, string, typeof QUIET]>([
  ["pending", [ShieldAlertIcon, "Needs your confirmation", PENDING]],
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
      className={cn(
        "confirmation -mx-2 overflow-clip rounded-2xl border bg-card shadow-xs",
        look.frame,
      )}
    >
      <header
        className={cn(
          "flex h-10 items-center gap-2 px-4 text-[13px] font-medium sm:px-5",
          look.band,
        )}
      >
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
