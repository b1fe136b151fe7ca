// The pure fold from A2A events to the view model.

import {
  type Artifact,
  Message,
  type StreamResponse,
  type Task,
  type TaskStatus,
  taskStateToJSON,
} from "@a2a-js/sdk";
import { addArtifact, addMessage, addSpan, type Entries } from "./entries";
import { childOf, equal, isObject, textOf } from "./json";
import { activityOf, Span, TaskDetails } from "./metadata";
import { STATUS_KEY, TASK_KEY } from "./names";
import { mergeSnapshot } from "./snapshot";
import { artifactKey, type Entry, messageKey, type TaskView } from "./view";

export function fold(view: TaskView, { payload }: StreamResponse): TaskView {
  switch (payload?.$case) {
    case "task":
      return foldTask(view, payload.value);
    case "message": {
      const contextId = view.contextId || payload.value.contextId;
      return edit({ ...view, contextId }, (entries) => addMessage(entries, payload.value));
    }
    case "artifactUpdate": {
      const { artifact, append } = payload.value;
      return artifact ? withArtifact(view, artifact, append) : view;
    }
    case "statusUpdate": {
      const { taskId, contextId, status, metadata } = payload.value;
      const known = view.id ? view : { ...view, id: taskId, contextId };
      return withStatus(withActivity(known, metadata), status, metadata);
    }
    default:
      return view;
  }
}

export function foldTask(view: TaskView, task: Task): TaskView {
  const merged = { ...view, id: task.id, contextId: task.contextId, ...mergeSnapshot(view, task) };
  return withStatus(merged, task.status, task.metadata);
}

function withArtifact(view: TaskView, artifact: Artifact, append: boolean): TaskView {
  const add = (view: TaskView) => edit(view, (entries) => addArtifact(entries, artifact, append));
  if (view.isOrdered) return add(view);
  // Some servers replay old events to each subscriber, which would undo what was typed into a card.
  const { artifactId } = artifact;
  if (!append && equal(view.received.get(artifactId), artifact)) return view;
  return add({
    ...view,
    received: new Map(view.received).set(artifactId, append ? undefined : artifact),
  });
}

function withStatus(view: TaskView, status: TaskStatus | undefined, metadata: unknown): TaskView {
  const state = status ? taskStateToJSON(status.state).replace("TASK_STATE_", "") : view.state;
  const announced = textOf(childOf(childOf(metadata, STATUS_KEY), "sub_state"));
  const subState = state === "INPUT_REQUIRED" ? announced || view.subState : undefined;
  const parsed = TaskDetails.safeParse(childOf(metadata, TASK_KEY)).data;
  const details = parsed && !equal(parsed, view.details) ? parsed : view.details;
  const next = { ...view, state, subState, details };
  const message = status?.message;
  return withoutEchoes(message ? edit(next, (entries) => addMessage(entries, message)) : next);
}

/** Other servers give an answer as an artifact and as a message, with nothing to link the two. */
function withoutEchoes(view: TaskView): TaskView {
  if (view.isOrdered) return view;
  const wordsOf = (entry: Entry, prefix: string) =>
    entry.kind === "agent" && entry.key.startsWith(prefix) && JSON.stringify(entry.contents);
  const replies = new Set(
    view.entries.map((entry) => wordsOf(entry, artifactKey(""))).filter(Boolean),
  );
  const entries = view.entries.filter((entry) => !replies.has(wordsOf(entry, messageKey(""))));
  return entries.length < view.entries.length ? { ...view, entries } : view;
}

function withActivity(view: TaskView, metadata: unknown): TaskView {
  const activity = activityOf(metadata);
  if (activity.kind === "message" && isObject(activity.message)) {
    return edit(view, (entries) => addMessage(entries, Message.fromJSON(activity.message)));
  }
  const span = Span.safeParse(activity).data;
  if (!span) return view;
  const at = view.trace.findLastIndex(({ kind, id }) => kind === span.kind && id === span.id);
  const trace = at < 0 ? [...view.trace, span] : view.trace.with(at, span);
  return edit({ ...view, trace }, (entries) => addSpan(entries, span));
}

/** Lets `change` work on the entries, which are copied only if it changes one. */
function edit(view: TaskView, change: (entries: Entries) => void): TaskView {
  let copy: Entry[] | undefined;
  const current = () => copy ?? view.entries;
  const indexOf = (key: string) => current().findLastIndex((entry) => entry.key === key);
  change({
    get: (key) => current()[indexOf(key)],
    set(key, entry) {
      const at = indexOf(key);
      copy ??= view.entries.slice();
      copy[at < 0 ? copy.length : at] = entry;
    },
    delete(key) {
      const at = indexOf(key);
      if (at >= 0) copy = current().toSpliced(at, 1);
    },
  });
  return copy ? { ...view, entries: copy } : view;
}
