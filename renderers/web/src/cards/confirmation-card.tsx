// The frame around the server's confirmations. It has a colour and a band that no component offers,
// and it reaches past the column's edges, where every other surface is clipped.

import {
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

const LOOKS = new Map([
  [
    "pending",
    {
      Icon: ShieldAlertIcon,
      title: "Needs your confirmation",
      look: `${ASKING} ring-4 ring-seal/10`,
    },
  ],
  ["running", { Icon: ShieldEllipsisIcon, title: "Confirmed, and running", look: ASKING }],
  [
    "committed",
    {
      Icon: ShieldCheckIcon,
      title: "Confirmed and done",
      look: "border-success/35 *:first:bg-success/10 *:first:text-success",
    },
  ],
  [
    "failed",
    {
      Icon: ShieldXIcon,
      title: "Confirmed, but it failed",
      look: "border-destructive/35 *:first:bg-destructive/10 *:first:text-destructive",
    },
  ],
  ["unknown", { Icon: ShieldQuestionMarkIcon, title: "Outcome unknown", look: ASKING }],
  ["dismissed", { Icon: ShieldOffIcon, title: "Not confirmed", look: QUIET }],
  ["expired", { Icon: ShieldOffIcon, title: "Not confirmed in time", look: QUIET }],
]);
const OTHER = { Icon: ShieldEllipsisIcon, title: "Confirmation", look: QUIET };

export function ConfirmationCard({ status, children }: { status: string; children: ReactNode }) {
  const { Icon, title, look } = LOOKS.get(status) ?? OTHER;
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
