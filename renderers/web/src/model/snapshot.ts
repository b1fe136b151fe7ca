// Merges a Task into what is already shown, so that unchanged entries stay the same objects.

import type { Task } from "@a2a-js/sdk";
import { z } from "zod";
import { addArtifact, addMessage, addSpan } from "./entries";
import { equal, itemsOf, sameItems } from "./json";
import { activityOf, Span } from "./metadata";
import { CONFIRMATION_PREFIX } from "./names";
import { sameSurface } from "./surface";
import { artifactKey, type Entry, messageKey, spanKey, type TaskView } from "./view";

type Transcript = Pick<TaskView, "entries" | "trace" | "isOrdered" | "complete" | "unverified">;

const OrderItem = z.union([
  z.object({ messageId: z.string() }).transform(({ messageId }) => messageKey(messageId)),
  z.object({ artifactId: z.string() }).transform(({ artifactId }) => artifactKey(artifactId)),
]);

/** The transcript after the snapshot that opens a stream. */
export function mergeSnapshot(view: TaskView, task: Task): Transcript {
  const activity = activityOf(task.metadata);
  const held = byKey(view.entries);
  const { entries: carried, trace } = read(task);
  const unverified = new Set<string>();
  const incoming = byKey(
    [...carried.values()].map((entry) => {
      if (entry.kind !== "missing") return reuse(held.get(entry.key), entry);
      const copy = view.entries.find((old) => originOf(old) === entry.key) ?? entry;
      unverified.add(copy.key);
      return copy;
    }),
  );

  const isOrdered = Array.isArray(activity.order);
  const isPartial = Number(activity.earlier) > 0;
  let kept: readonly Entry[] = [];
  if (!isOrdered) {
    // The order in which this client saw things is the only one there is.
    const isDeleted = ({ kind, key }: Entry) =>
      kind === "surface" && task.artifacts.length > 0 && !incoming.has(key);
    kept = view.entries.filter((entry) => !isDeleted(entry));
  } else if (isPartial) {
    kept = before(view.entries, incoming);
    for (const { key } of kept) if (!incoming.has(key)) unverified.add(key);
  }
  const merged = [...new Map([...byKey(kept), ...incoming]).values()];
  return {
    entries: sameItems(view.entries, merged) ? view.entries : merged,
    trace: mergeTraces(isOrdered && !isPartial ? [] : view.trace, trace),
    isOrdered,
    complete: view.complete || !isPartial,
    unverified,
  };
}

/** The transcript with a whole task filled in behind the stream, which is newer and so wins. */
export function backfill(view: TaskView, task: Task): Transcript {
  const { entries, trace } = read(task);
  for (const entry of view.entries) {
    const fetched = entries.get(entry.key);
    if (!view.unverified.has(entry.key)) entries.set(entry.key, entry);
    else if (fetched) entries.set(entry.key, reuse(entry, fetched));
  }
  return {
    entries: [...entries.values()].filter(({ kind }) => kind !== "missing"),
    trace: mergeTraces(trace, view.trace),
    isOrdered: view.isOrdered,
    complete: true,
    unverified: new Set(),
  };
}

function read(task: Task) {
  const activity = activityOf(task.metadata);
  const trace = itemsOf(Span, activity.trace);
  const spansAfter = new Map<string | undefined, Span[]>();
  for (const span of trace) {
    const group = spansAfter.get(span.after);
    if (group) group.push(span);
    else spansAfter.set(span.after, [span]);
  }

  const messages = new Map(task.history.map((item) => [messageKey(item.messageId), item]));
  const artifacts = new Map(task.artifacts.map((item) => [artifactKey(item.artifactId), item]));
  const order = [...itemsOf(OrderItem, activity.order), ...messages.keys(), ...artifacts.keys()];
  const entries = new Map<string, Entry>();
  for (const key of new Set(order)) {
    const message = messages.get(key);
    const artifact = artifacts.get(key);
    if (message) addMessage(entries, message);
    else if (artifact) addArtifact(entries, artifact, false);
    else entries.set(key, { kind: "missing", key });
    const id = key.slice(key.indexOf(":") + 1);
    for (const span of spansAfter.get(id) ?? []) addSpan(entries, span);
  }
  return { entries, trace };
}

/** What precedes a partial snapshot. A pending confirmation is in it however old it is. */
function before(entries: readonly Entry[], snapshot: ReadonlyMap<string, Entry>) {
  const isConfirmation = (entry: Entry) =>
    entry.kind === "surface" && entry.surface.id.startsWith(CONFIRMATION_PREFIX);
  const start = entries.findIndex((entry) => snapshot.has(entry.key) && !isConfirmation(entry));
  return start < 0 ? entries : entries.slice(0, start);
}

function reuse(old: Entry | undefined, entry: Entry): Entry {
  if (old?.kind === "surface" && entry.kind === "surface") {
    return sameSurface(old.surface, entry.surface) ? old : entry;
  }
  return old && equal(old, entry) ? old : entry;
}

function mergeTraces(older: readonly Span[], newer: readonly Span[]) {
  return [...new Map([...older, ...newer].map((span) => [spanKey(span), span])).values()];
}

const byKey = (entries: readonly Entry[]) => new Map(entries.map((entry) => [entry.key, entry]));
const originOf = (entry: Entry) => (entry.kind === "surface" ? entry.origin : entry.key);
