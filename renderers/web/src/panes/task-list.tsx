// The person's tasks, newest first. It is read again when something may have changed, never on a timer.

import type { Task } from "@a2a-js/sdk";
import { CornerDownRightIcon, SquarePenIcon } from "lucide-react";
import { useEffect, useState } from "react";
import { useSession, useTask } from "@/app/session-context";
import { TaskLink } from "@/app/task-link";
import { failureOf } from "@/client/failure";
import type { Harness } from "@/client/harness";
import { inWords, needsAttention, StateDot } from "@/components/state";
import { Button, buttonVariants } from "@/components/ui/button";
import { cn } from "@/lib/cn";
import { foldTask } from "@/model/fold";
import { NO_TASK } from "@/model/view";

const PAGE = 30;

export function TaskList() {
  const openId = useTask((task) => task.id);
  const [pages, setPages] = useState(1);
  const { tasks, hasMore, problem } = useListing(useSession().harness, pages);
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
        {hasMore && (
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
  readonly tasks?: readonly Task[];
  readonly hasMore?: boolean;
  readonly problem?: string;
}

function useListing(harness: Harness, pages: number): Listing {
  const [listing, setListing] = useState<Listing>({});
  const change = useTask(({ id, state, subState, details }) =>
    [id, state, subState, details.name, details.sub_tasks.length].join(),
  );
  // biome-ignore lint/correctness/useExhaustiveDependencies: `change` is the reason to read again
  useEffect(() => {
    let isCurrent = true;
    const refresh = () =>
      read(harness, pages).then(
        (next) => isCurrent && setListing(next),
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

async function read(harness: Harness, pages: number): Promise<Listing> {
  const tasks = new Map<string, Task>();
  let token = "";
  for (let page = 0; page === 0 || (token && page < pages); page++) {
    const result = await harness.list(PAGE, token);
    for (const task of result.tasks) tasks.set(task.id, task);
    token = result.nextPageToken;
  }
  return { tasks: [...tasks.values()], hasMore: token !== "" };
}

function TaskRow({ task, isOpen }: { task: Task; isOpen: boolean }) {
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
}

const time = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const day = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

function when(timestamp = "") {
  const date = new Date(timestamp);
  if (Number.isNaN(date.getTime())) return "";
  return (date.toDateString() === new Date().toDateString() ? time : day).format(date);
}
