// The agent's plan, step by step.

import {
  CircleCheckIcon,
  CircleDashedIcon,
  CircleDotIcon,
  CircleXIcon,
  ListChecksIcon,
} from "lucide-react";
import { useTask } from "@/app/session-context";
import { cn } from "@/lib/cn";
import { Empty, Section } from "./section";

const LOOKS = {
  pending: { Icon: CircleDashedIcon, colour: "text-muted-foreground" },
  active: { Icon: CircleDotIcon, colour: "text-brand" },
  done: { Icon: CircleCheckIcon, colour: "text-success" },
  failed: { Icon: CircleXIcon, colour: "text-destructive" },
};

export function PlanPane() {
  const steps = useTask((task) => task.details.plan.steps);
  if (steps.length === 0)
    return (
      <Empty icon={ListChecksIcon}>
        No plan yet. The agent makes one for work with several steps.
      </Empty>
    );
  const nameOf = (reference: string) => steps.find(({ id }) => id === reference)?.name ?? reference;
  return (
    <Section
      title="Steps"
      aside={`${steps.filter(({ state }) => state === "done").length} of ${steps.length} done`}
    >
      <ol className="pt-1">
        {steps.map(({ id, name, description, state, output, depends_on: needs }) => {
          const { Icon, colour } = LOOKS[state];
          return (
            <li
              key={id || name}
              className="relative flex gap-2.5 pb-4 not-last:before:absolute not-last:before:top-6 not-last:before:bottom-1 not-last:before:left-[7.5px] not-last:before:w-px not-last:before:bg-input"
            >
              <Icon
                role="img"
                aria-label={state}
                className={cn("mt-0.5 size-4 shrink-0", colour)}
              />
              <div className="min-w-0 grow">
                <p className="font-medium">{name}</p>
                <p className="text-muted-foreground">{description}</p>
                {state === "pending" && needs.length > 0 && (
                  <p className="mt-0.5 text-xs text-muted-foreground">
                    After: {needs.map(nameOf).join(", ")}
                  </p>
                )}
                {output && (
                  <p className="mt-1.5 rounded-lg bg-muted px-2.5 py-1.5 text-xs whitespace-pre-line">
                    {output}
                  </p>
                )}
              </div>
            </li>
          );
        })}
      </ol>
    </Section>
  );
}
