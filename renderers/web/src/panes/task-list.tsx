// The person's tasks, newest first. It is read again when something may have changed, never on a timer.

import type { Task } from "@a2a-js/sdk";
import { CornerDownRightIcon, SquarePenIcon } from "lucide-react";
import { memo, useEffect, useRef, useState } from "react";
import { useSession, useTask } from "@/app/session-context";
import { TaskLink } from "@/app/task-link";
import { failureOf } from "@/client/failure";
import type { Harness } from "@/client/harness";
import { inWords, needsAttention, StateDot } from "@/components/state";
import { Button, buttonVariants } from "@/components/ui/button";
import { cn } from "@/lib/cn";
import { dateFormat } from "@/lib/intl";
import { foldTask } from "@/model/fold";
import { equal } from "@/model/json";
import { NO_TASK } from "@/model/view";

const PAGE = 30;

export function TaskList() {
  const openId = useTask((task) => task.id);
  const [pages, setPages] = useState(1);
  const { tasks, next, problem } = useListing(useSession().harness, pages);
  return (
    <nav aria-label="Tasks" className="flex h-full flex-col">
      <TaskLink
        className={cn(
          buttonVariants({ variant: "outline" }),
          "mx-3 mt-2 justify-start gap-2 px-2.5",
        )}
      >
        <SquarePenIcon /> New task
      </TaskLink>
      <div className="relative mt-2 min-h-0 flex-1 overflow-y-auto px-3 pb-3">
        <p className="px-2.5 pt-3 pb-1.5 text-xs font-medium text-muted-foreground">
          {problem ?? (tasks?.length === 0 ? "No tasks yet" : "Recent")}
        </p>
        <ul className="space-y-0.5">
          {tasks?.map((task) => (
            <TaskRow key={task.id} task={task} isOpen={task.id === openId} />
          ))}
        </ul>
        {next && (
          <Button
            variant="ghost"
            size="sm"
            className="mt-1 w-full"
            onClick={() => setPages(pages + 1)}
          >
            Show more
          </Button>
        )}
      </div>
    </nav>
  );
}

interface Listing {
  readonly tasks: readonly Task[];
  /** The token of the page after them, if there is one. */
  readonly next: string;
}

function useListing(harness: Harness, pages: number): Partial<Listing> & { problem?: string } {
  const [listing, setListing] = useState<ReturnType<typeof useListing>>({});
  const held = useRef<Listing & { harness: Harness }>(undefined);
  const change = useTask(({ id, state, subState, details }) =>
    [id, state, subState, details.name, details.sub_tasks.length].join(),
  );
  // biome-ignore lint/correctness/useExhaustiveDependencies: `change` is the reason to read again
  useEffect(() => {
    let isCurrent = true;
    const refresh = () =>
      read(harness, pages, held.current?.harness === harness ? held.current : undefined).then(
        (next) => {
          if (!isCurrent) return;
          held.current = { ...next, harness };
          setListing(next);
        },
        (error) =>
          isCurrent &&
          setListing((old) => (old.tasks ? old : { problem: failureOf(error).message })),
      );
    void refresh();
    addEventListener("focus", refresh);
    return () => {
      isCurrent = false;
      removeEventListener("focus", refresh);
    };
  }, [harness, pages, change]);
  return listing;
}

/** A task that changes moves to the top, so what follows one that has not changed is already `held`. */
async function read(harness: Harness, pages: number, held?: Listing): Promise<Listing> {
  const tasks = new Map<string, Task>();
  let rest = pages > 1 ? held : undefined;
  let next = "";
  for (let page = 0; page === 0 || (next && page < pages && tasks.size < pages * PAGE); page++) {
    const result = await harness.list(PAGE, next);
    for (const task of result.tasks) tasks.set(task.id, task);
    next = result.nextPageToken;
    const last = result.tasks.at(-1);
    const at =
      rest?.tasks.findIndex((task) => task.id === last?.id && equal(task.status, last.status)) ??
      -1;
    if (!rest || at < 0) continue;
    for (const task of rest.tasks.slice(at)) if (!tasks.has(task.id)) tasks.set(task.id, task);
    next = rest.next;
    rest = undefined;
  }
  return { tasks: [...tasks.values()], next };
}

const TaskRow = memo(({ task, isOpen }: { task: Task; isOpen: boolean }) => {
  const { state = "", subState, details } = foldTask(NO_TASK, task);
  const label = inWords(
    needsAttention(subState) ? (subState ?? "") : state === "INPUT_REQUIRED" ? "open" : state,
  );
  return (
    <li>
      <TaskLink
        task={task.id}
        aria-current={isOpen && "page"}
        className="block rounded-lg px-2.5 py-2 text-[13px] -outline-offset-2 hover:bg-accent/70 aria-[current=page]:bg-accent"
      >
        <span className="flex items-center gap-1.5 font-medium">
          {details.parent_tasks.length > 0 && (
            <CornerDownRightIcon
              role="img"
              aria-label="Sub-task"
              className="size-3 shrink-0 text-muted-foreground"
            />
          )}
          <span className="truncate">{details.name || details.goal || task.id}</span>
        </span>
        <span className="mt-0.5 flex items-center gap-1.5 text-xs text-muted-foreground">
          <StateDot state={state} subState={subState} />
          <span className="truncate">{label}</span>
          <span className="ml-auto shrink-0">{when(task.status?.timestamp)}</span>
        </span>
      </TaskLink>
    </li>
  );
});

function when(timestamp = "") {
  const date = new Date(timestamp);
  if (Number.isNaN(date.getTime())) return "";
  const isToday = date.toDateString() === new Date().toDateString();
  return dateFormat(isToday ? { timeStyle: "short" } : { month: "short", day: "numeric" }).format(
    date,
  );
}
