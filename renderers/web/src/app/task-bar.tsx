// The open task's name and state, and the two ways to end it.

import { type LucideIcon, PanelLeftIcon, PanelRightIcon } from "lucide-react";
import { useEffect } from "react";
import { StateBadges } from "@/components/state";
import { Button, buttonVariants } from "@/components/ui/button";
import { Spinner } from "@/components/ui/spinner";
import { cn } from "@/lib/cn";
import { isTerminal } from "@/model/view";
import { useSession, useSessionState, useTask } from "./session-context";
import { TaskLink } from "./task-link";
import type { ColumnState } from "./workspace";

export function TaskBar({ list, panes }: { list: ColumnState; panes?: ColumnState }) {
  const session = useSession();
  const id = useTask((task) => task.id);
  const state = useTask((task) => task.state);
  const subState = useTask((task) => task.subState);
  const {
    name,
    goal,
    parent_tasks: [parent],
  } = useTask((task) => task.details);
  const ending = useSessionState((state) => state.ending);
  const isClosed = !state || isTerminal(state);
  const title = name || goal || (id ? "Task" : "New task");
  const agentName = session.harness.agent.name;
  useEffect(() => {
    document.title = `${title} · ${agentName}`;
  }, [title, agentName]);

  return (
    <div className="@container shrink-0 border-b">
      <div className="flex min-h-13 flex-wrap items-center gap-x-1.5 gap-y-1.5 p-2">
        <Toggle label="Task list" column={list} icon={PanelLeftIcon} />
        <div className="flex min-w-0 flex-1 items-center">
          {parent && (
            <TaskLink
              task={parent.task_id}
              className={cn(buttonVariants({ variant: "link", size: "sm" }), "pl-0")}
            >
              ← Parent
            </TaskLink>
          )}
          <h2 className="truncate font-semibold" title={title}>
            {title}
          </h2>
        </div>
        <div
          role="status"
          className={cn(
            "flex gap-1.5 @max-2xl:order-last",
            state && "@max-2xl:basis-full @max-2xl:pl-1.5",
          )}
        >
          {state && <StateBadges state={state} subState={subState} />}
        </div>
        <Button
          variant="ghost"
          size="sm"
          className="-mr-1 px-2"
          disabled={isClosed}
          aria-busy={ending === "cancel"}
          onClick={() => session.cancel()}
        >
          {ending === "cancel" && <Spinner />}
          Cancel task
        </Button>
        <Button
          size="sm"
          disabled={isClosed}
          aria-busy={ending === "complete"}
          onClick={() => session.complete()}
        >
          {ending === "complete" && <Spinner />}
          Complete
        </Button>
        {panes && <Toggle label="Task details" column={panes} icon={PanelRightIcon} />}
      </div>
    </div>
  );
}

function Toggle(props: { label: string; column: ColumnState; icon: LucideIcon }) {
  const { isOpen, toggle } = props.column;
  return (
    <Button
      variant="ghost"
      size="icon"
      aria-label={props.label}
      aria-expanded={isOpen}
      onClick={toggle}
    >
      <props.icon />
    </Button>
  );
}
