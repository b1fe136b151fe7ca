// One entry of the transcript. It reads only itself, so a token re-renders one row.

import { CheckIcon, CircleAlertIcon, ShieldIcon, WrenchIcon, XIcon } from "lucide-react";
import { memo, use } from "react";
import { useSession, useTask } from "@/app/session-context";
import { AgentIsWorking } from "@/cards/context";
import { Boundary } from "@/components/boundary";
import { CopyButton } from "@/components/copy-button";
import { Bubble, Marker, Message } from "@/components/ui/message";
import { Spinner } from "@/components/ui/spinner";
import { duration } from "@/lib/duration";
import { Citations, Sources } from "@/markdown/citations";
import type { Span } from "@/model/metadata";
import { type AgentEntry, type Entry, entryOf, type UserEntry } from "@/model/view";
import { Contents } from "./contents";
import { SurfaceRow } from "./surface-row";

/** `place` is where the entry was last seen, which saves searching for it. */
export const Row = memo(({ id, place }: { id: string; place: number }) => {
  const entry = useTask((task) =>
    task.entries[place]?.key === id ? task.entries[place] : entryOf(task, id),
  );
  return (
    entry && (
      <Boundary name="This entry" version={entry}>
        {draw(entry)}
      </Boundary>
    )
  );
});

function draw(entry: Entry) {
  switch (entry.kind) {
    case "user":
      return <UserRow entry={entry} />;
    case "agent":
      return <AgentRow entry={entry} />;
    case "surface":
      return <SurfaceRow surface={entry.surface} />;
    case "activity":
      return <ToolRow span={entry.span} />;
    case "missing":
      return (
        <Marker>
          <Spinner /> Fetching a large entry…
        </Marker>
      );
  }
}

function UserRow({ entry: { author, contents } }: { entry: UserEntry }) {
  const { participant } = useSession().harness;
  const isShared = useTask(
    ({ details }) => details.participants.filter(({ kind }) => kind === "human").length > 1,
  );
  const isOther = participant !== undefined && author !== participant;
  const isSpoken = contents.some(({ value }) => typeof value === "string");
  return (
    <Message align="end" className={isSpoken ? "pt-2" : undefined}>
      {isSpoken && author && (isShared || isOther) && (
        <p className="px-1 text-xs text-muted-foreground">{author}</p>
      )}
      <Contents contents={contents} author={author || "Someone"} />
    </Message>
  );
}

function AgentRow({ entry: { contents, citations, error, isAnswer } }: { entry: AgentEntry }) {
  if (error) {
    return (
      <Bubble variant="destructive">
        <CircleAlertIcon
          role="img"
          aria-label="Error"
          className="mt-0.5 size-4 shrink-0 text-destructive"
        />
        <Contents contents={contents} />
      </Bubble>
    );
  }
  const text = contents.flatMap(({ value }) => (typeof value === "string" ? [value] : []));
  return (
    <Citations value={citations}>
      <Message>
        <Bubble>
          <Contents contents={contents} />
        </Bubble>
        {(isAnswer || citations.length > 0) && (
          <div className="-ml-1.5 flex items-start gap-1.5">
            <CopyButton text={text.join("\n\n")} label="Copy the answer" />
            <div className="flex min-w-0 grow flex-col gap-2">
              <Sources />
            </div>
          </div>
        )}
      </Message>
    </Citations>
  );
}

const OUTCOMES = new Map([
  ["done", <CheckIcon key="done" role="img" aria-label="done" className="text-success" />],
  ["failed", <XIcon key="failed" className="text-destructive" />],
  ["proposed", <ShieldIcon key="proposed" />],
]);

function ToolRow({ span: { name = "tool", state, ms } }: { span: Span }) {
  const isRunning = use(AgentIsWorking) && state === "running";
  return (
    <Marker>
      {isRunning ? <Spinner /> : (OUTCOMES.get(state) ?? <WrenchIcon />)}
      <span className="truncate font-mono text-xs text-foreground">{name}</span>
      <span className="shrink-0 text-xs tabular-nums">
        {state !== "done" ? state : ms !== undefined && duration(ms)}
      </span>
    </Marker>
  );
}
