// A task's state, as a badge or a dot.

import { cn } from "@/lib/cn";
import { Badge, type BadgeVariant } from "./ui/badge";

const LOOKS: Record<string, { badge: BadgeVariant; dot: string }> = {
  SUBMITTED: { badge: "brand", dot: "bg-brand" },
  WORKING: { badge: "brand", dot: "bg-brand" },
  COMPLETED: { badge: "success", dot: "bg-success" },
  FAILED: { badge: "destructive", dot: "bg-destructive" },
  REJECTED: { badge: "destructive", dot: "bg-destructive" },
  CANCELED: { badge: "secondary", dot: "bg-input" },
};
const WAITING = { badge: "secondary", dot: "border-[1.5px] border-muted-foreground" } as const;

/** INPUT_REQUIRED becomes "Input required", and awaiting-answer "Awaiting answer". */
export function inWords(state: string) {
  const words = state.toLowerCase().replace(/[_-]/g, " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** Whether the task waits for a decision, and not merely for the next message. */
export const needsAttention = (subState?: string) =>
  subState === "awaiting-confirmation" || subState === "awaiting-answer";

interface Props {
  state: string;
  subState?: string;
}

export function StateDot({ state, subState }: Props) {
  const look = needsAttention(subState) ? "bg-seal" : (LOOKS[state] ?? WAITING).dot;
  return <span className={cn("size-2 shrink-0 rounded-full", look)} />;
}

export function StateBadges({ state, subState }: Props) {
  return (
    <>
      <Badge variant={(LOOKS[state] ?? WAITING).badge}>
        <StateDot state={state} />
        {inWords(state)}
      </Badge>
      {subState && (
        <Badge variant={needsAttention(subState) ? "warning" : "outline"}>
          {inWords(subState)}
        </Badge>
      )}
    </>
  );
}
