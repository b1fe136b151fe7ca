// The newest entries of the transcript. The rest are a click away, so a frame costs the same however
// long the task is.

import { useMessageScroller } from "@shadcn/react/message-scroller";
import { type RefObject, useDeferredValue, useEffect, useMemo, useRef, useState } from "react";
import { useSession, useSessionState, useTask } from "@/app/session-context";
import { AgentIsWorking } from "@/cards/context";
import { failureOf } from "@/client/failure";
import { Button } from "@/components/ui/button";
import { Marker, Message } from "@/components/ui/message";
import { MessageScroller, MessageScrollerItem } from "@/components/ui/message-scroller";
import { Spinner } from "@/components/ui/spinner";
import { isWorking, type TaskView } from "@/model/view";
import { Said } from "./contents";
import { Row } from "./row";

const PAGE = 50;

export function Transcript() {
  const { feed } = useSession();
  const log = useRef<HTMLDivElement>(null);
  const [pages, setPages] = useState(1);
  const working = useTask((task) => isWorking(task.state));
  const complete = useTask((task) => task.complete || !task.id);
  // One string, so that a token, which changes no key, does not render the list again.
  const listed = useTask((task) => JSON.stringify(windowOf(task, pages)));
  // Deferred, so that React can draw many new rows a few at a time.
  const deferred = useDeferredValue(listed, "[0]");
  const [start, ...keys] = useMemo(() => JSON.parse(deferred) as Window, [deferred]);

  async function showEarlier() {
    if (start === 0) await feed.backfill();
    setPages(pages + 1);
  }
  return (
    <AgentIsWorking value={working}>
      <MessageScroller ref={log} aria-busy={working}>
        {keys.map((key, i) => (
          <MessageScrollerItem
            key={key}
            messageId={key}
            className="empty:hidden has-[>[data-slot=marker]]:[&+div:has(>[data-slot=marker])]:-mt-3.5"
          >
            {i === 0 && (start > 0 || !complete) && <Earlier onShow={showEarlier} />}
            <Row id={key} place={start + i} />
          </MessageScrollerItem>
        ))}
        <Outbox log={log} />
      </MessageScroller>
    </AgentIsWorking>
  );
}

type Window = [start: number, ...keys: string[]];

/** The start moves a page at a time, so a new entry does not push the oldest one out. */
function windowOf({ entries }: TaskView, pages: number): Window {
  const start = Math.max(Math.floor(entries.length / PAGE) - pages, 0) * PAGE;
  return [start, ...entries.slice(start).map(({ key }) => key)];
}

function Earlier({ onShow }: { onShow: () => Promise<void> }) {
  const [problem, setProblem] = useState("");
  return (
    <div className="mb-4 flex flex-col items-center gap-1">
      <Button
        variant="outline"
        size="sm"
        className="rounded-full"
        onClick={() => onShow().catch((error) => setProblem(failureOf(error).message))}
      >
        Show earlier
      </Button>
      {problem && (
        <p role="alert" className="text-xs text-destructive">
          {problem}
        </p>
      )}
    </div>
  );
}

/** What follows the last entry: messages on their way, and the sign that the agent is at work. */
function Outbox({ log }: { log: RefObject<HTMLElement | null> }) {
  const sending = useSessionState((state) => state.sending);
  const isSilent = useTask(({ state, entries }) => {
    const last = entries.at(-1);
    const isBusy =
      last?.kind === "agent" || (last?.kind === "activity" && last.span.state === "running");
    return isWorking(state) && !isBusy;
  });
  const { scrollToEnd } = useMessageScroller();
  useEffect(() => {
    if (sending.length > 0) scrollToEnd();
  }, [sending, scrollToEnd]);
  // A press is answered at the end, which a reader who is nearly there wants to see.
  const isPressing = useSessionState(({ presses }) =>
    [...presses.values()].some(({ failure }) => !failure),
  );
  useEffect(() => {
    const end = isPressing && log.current?.getBoundingClientRect().bottom;
    if (end && end < 1.25 * innerHeight) scrollToEnd();
  }, [isPressing, log, scrollToEnd]);
  return (
    <>
      {sending.map(({ messageId, text }) => (
        <Message key={messageId} align="end" aria-busy>
          <Said text={text} className="text-muted-foreground" />
        </Message>
      ))}
      {isSilent && (
        <Marker>
          <Spinner /> Thinking…
        </Marker>
      )}
    </>
  );
}
