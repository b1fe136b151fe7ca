// The three columns: the task list, the open task, and its panes. On a narrow screen the outer two
// are sheets.

import { type ReactNode, useEffect, useMemo, useState, useSyncExternalStore } from "react";
import type { Harness } from "@/client/harness";
import { Session } from "@/client/session";
import { MediaHosts } from "@/components/media";
import { Dialog } from "@/components/ui/dialog";
import { Conversation } from "@/conversation/conversation";
import { cn } from "@/lib/cn";
import { Panes } from "@/panes/panes";
import { TaskList } from "@/panes/task-list";
import { nameTask, type Route } from "./route";
import { SessionContext } from "./session-context";
import { TaskBar } from "./task-bar";

const HIDDEN_MS = 5000;

export function Workspace({ harness, route }: { harness: Harness; route: Route }) {
  const session = useOpenSession(harness, route);
  const list = useColumn("(min-width: 56rem)", route.visit);
  const panes = useColumn("(min-width: 75rem)", route.visit);
  return (
    <SessionContext value={session}>
      <MediaHosts value={harness.agent.mediaHosts}>
        <div className="flex min-h-0 flex-1">
          <Column label="Task list" place="left" column={list}>
            <TaskList />
          </Column>
          <main className="flex min-w-0 flex-1 flex-col">
            <TaskBar list={list} panes={route.task ? panes : undefined} />
            <Conversation key={route.visit} />
          </main>
          {route.task && (
            <Column label="Task details" place="right" column={panes}>
              <Panes />
            </Column>
          )}
        </div>
      </MediaHosts>
    </SessionContext>
  );
}

function useOpenSession(harness: Harness, { task, visit }: Route) {
  // biome-ignore lint/correctness/useExhaustiveDependencies: a session lasts for a visit, in which its first message names the task
  const session = useMemo(() => new Session(harness, task), [harness, visit]);
  useEffect(() => {
    const { feed } = session;
    const reopen = () => feed.failure.value && feed.open();
    let named = feed.view.value.id;
    const unsubscribe = feed.view.subscribe(() => {
      const { id } = feed.view.value;
      if (id && !named) nameTask(id);
      named = id;
    });
    // A browser has six connections to a server for all its tabs, so a hidden tab gives its own up.
    let hiddenTimer: number | undefined;
    const followIfVisible = () => {
      clearTimeout(hiddenTimer);
      if (document.hidden) hiddenTimer = window.setTimeout(() => feed.close(), HIDDEN_MS);
      else if (feed.isClosed) feed.open();
    };
    feed.open();
    followIfVisible();
    addEventListener("online", reopen);
    document.addEventListener("visibilitychange", followIfVisible);
    return () => {
      clearTimeout(hiddenTimer);
      document.removeEventListener("visibilitychange", followIfVisible);
      removeEventListener("online", reopen);
      unsubscribe();
      feed.close();
    };
  }, [session]);
  return session;
}

export type ColumnState = ReturnType<typeof useColumn>;

function useColumn(query: string, visit: number) {
  const media = useMemo(() => {
    const list = matchMedia(query);
    const subscribe = (changed: () => void) => {
      list.addEventListener("change", changed);
      return () => list.removeEventListener("change", changed);
    };
    return { subscribe, read: () => list.matches };
  }, [query]);
  const isDocked = useSyncExternalStore(media.subscribe, media.read);
  const [isCollapsed, setCollapsed] = useState(false);
  // A sheet closes by itself when a link in it is followed.
  const [openedIn, setOpenedIn] = useState<number>();
  const isOpen = isDocked ? !isCollapsed : openedIn === visit;
  const toggle = () => (isDocked ? setCollapsed(isOpen) : setOpenedIn(isOpen ? undefined : visit));
  return { isDocked, isOpen, toggle };
}

interface ColumnProps {
  label: string;
  place: "left" | "right";
  column: ColumnState;
  children: ReactNode;
}

function Column({ label, place, column: { isDocked, isOpen, toggle }, children }: ColumnProps) {
  if (!isOpen) return null;
  if (!isDocked)
    return (
      <Dialog label={label} place={place} onClose={toggle}>
        {children}
      </Dialog>
    );
  return (
    <aside
      aria-label={label}
      className={cn("shrink-0 bg-sidebar", place === "left" ? "w-60 border-r" : "w-74 border-l")}
    >
      {children}
    </aside>
  );
}
