// The open task's session, and hooks that read one part of it.

import { createContext, use } from "react";
import type { Session, SessionState } from "@/client/session";
import { useStore } from "@/lib/store";
import type { TaskView } from "@/model/view";

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error("useSession needs a SessionContext");
  return session;
}

export const useTask = <S>(select: (view: TaskView) => S) =>
  useStore(useSession().feed.view, select);

export const useSessionState = <S>(select: (state: SessionState) => S) =>
  useStore(useSession().state, select);
