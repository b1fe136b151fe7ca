// What the task is for, who is on it, and its sub-tasks.

import { BotIcon, ChevronRightIcon, CircleCheckIcon, CircleIcon } from "lucide-react";
import { useEffect, useState } from "react";
import { useSession, useTask } from "@/app/session-context";
import { TaskLink } from "@/app/task-link";
import { CopyButton } from "@/components/copy-button";
import { inWords, StateDot } from "@/components/state";
import { foldTask } from "@/model/fold";
import type { Relative, TaskDetails } from "@/model/metadata";
import { NO_TASK } from "@/model/view";
import { Section } from "./section";

export function TaskPane() {
  const id = useTask((task) => task.id) ?? "";
  const {
    goal,
    description,
    acceptance_criteria: criteria,
    participants,
    sub_tasks: subTasks,
  } = useTask((task) => task.details);
  return (
    <>
      {(goal || description) && (
        <Section title="Goal">
          <p className="line-clamp-12">{goal}</p>
          {description !== goal && <p className="mt-1 text-muted-foreground">{description}</p>}
        </Section>
      )}
      {criteria.length > 0 && (
        <Section
          title="Done when"
          aside={`${criteria.filter(({ met }) => met).length} of ${criteria.length}`}
        >
          <ul className="space-y-1.5">
            {criteria.map(({ text, met }) => (
              <li key={text} className="flex gap-2 *:first:mt-0.5 *:first:size-4 *:first:shrink-0">
                {met ? (
                  <CircleCheckIcon role="img" aria-label="Met" className="text-success" />
                ) : (
                  <CircleIcon role="img" aria-label="Not met" className="text-muted-foreground" />
                )}
                <span className="min-w-0">{text}</span>
              </li>
            ))}
          </ul>
        </Section>
      )}
      {subTasks.length > 0 && (
        <Section title="Sub-tasks">
          <ul className="space-y-1.5">
            {subTasks.map((subTask) => (
              <SubTask key={subTask.task_id} {...subTask} />
            ))}
          </ul>
        </Section>
      )}
      {participants.length > 0 && (
        <Section title="Participants">
          <ul className="space-y-2">
            {participants.map(({ id, kind, role }) => (
              <li key={`${id} ${role}`} className="flex items-center gap-2">
                <span
                  aria-hidden
                  className="grid size-6 shrink-0 place-items-center rounded-full bg-brand/10 text-[11px] font-semibold text-brand uppercase"
                >
                  {kind === "agent" ? <BotIcon className="size-3.5" /> : [...id][0]}
                </span>
                <span className="truncate">{id}</span>
                <span className="ml-auto text-xs text-muted-foreground">{role}</span>
              </li>
            ))}
          </ul>
        </Section>
      )}
      <Section title="Task id">
        <div className="-mt-1 flex items-center justify-between gap-1">
          <code className="truncate text-xs">{id}</code>
          <CopyButton text={id} label="Copy the task id" />
        </div>
      </Section>
    </>
  );
}

/** Its state is relayed by the parent, so it is read once, for its name and goal. */
function SubTask({ task_id: id, state, sub_state: subState }: Relative) {
  const { harness } = useSession();
  const [details, setDetails] = useState<TaskDetails>();
  useEffect(() => {
    // Without them the row shows the id, and opening it says what is wrong.
    harness.get(id, 0).then(
      (task) => setDetails(foldTask(NO_TASK, task).details),
      () => {},
    );
  }, [harness, id]);
  return (
    <li>
      <TaskLink
        task={id}
        className="flex items-center gap-2 rounded-xl border bg-card py-2 pr-2 pl-3 shadow-xs hover:bg-accent"
      >
        <span className="min-w-0 grow">
          <span className="block truncate font-medium">{details?.name || id}</span>
          {details?.goal !== details?.name && (
            <span className="line-clamp-2 text-xs text-muted-foreground">{details?.goal}</span>
          )}
          <span className="mt-1 flex items-center gap-1.5 text-xs text-muted-foreground">
            <StateDot state={state} subState={subState} />
            {inWords(subState ?? state)}
          </span>
        </span>
        <ChevronRightIcon className="size-4 shrink-0 text-muted-foreground" />
      </TaskLink>
    </li>
  );
}
