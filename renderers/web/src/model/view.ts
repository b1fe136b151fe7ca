// The view model: everything that the page shows of one task.

import { type Citation, type Span, TaskDetails } from "./metadata";
import type { Surface } from "./surface";

/** A part of a message or artifact. Its media type picks its view. */
export interface Content {
  readonly mediaType: string;
  readonly value: unknown;
}

export interface UserEntry {
  readonly kind: "user";
  readonly key: string;
  readonly author: string;
  readonly contents: readonly Content[];
}

export interface AgentEntry {
  readonly kind: "agent";
  readonly key: string;
  readonly contents: readonly Content[];
  readonly citations: readonly Citation[];
  /** Whether it is a turn's finished answer. */
  readonly isAnswer?: boolean;
  /** The code of the failure that ended the turn. */
  readonly error?: string;
}

interface SurfaceEntry {
  readonly kind: "surface";
  readonly key: string;
  /** The key of the artifact or message that created it. */
  readonly origin: string;
  readonly surface: Surface;
}

interface ActivityEntry {
  readonly kind: "activity";
  readonly key: string;
  readonly span: Span;
}

/** An entry that a snapshot named but had no room for. */
interface MissingEntry {
  readonly kind: "missing";
  readonly key: string;
}

export type Entry = UserEntry | AgentEntry | SurfaceEntry | ActivityEntry | MissingEntry;

export interface TaskView {
  readonly id?: string;
  readonly contextId?: string;
  /** The A2A state without its `TASK_STATE_` prefix. */
  readonly state?: string;
  readonly subState?: string;
  readonly details: TaskDetails;
  readonly entries: readonly Entry[];
  readonly trace: readonly Span[];
  /** Whether the server says in which order its messages and artifacts came. */
  readonly isOrdered: boolean;
  /** Where it does not: the artifacts that last came whole, by id. */
  readonly received: ReadonlyMap<string, unknown>;
  /** Whether `entries` reaches back to the start of the task. */
  readonly complete: boolean;
  /** Keys of entries that the latest snapshot did not carry, so they may be out of date. */
  readonly unverified: ReadonlySet<string>;
}

export const NO_TASK: TaskView = {
  details: TaskDetails.parse({}),
  entries: [],
  trace: [],
  isOrdered: false,
  received: new Map(),
  complete: false,
  unverified: new Set(),
};

export const messageKey = (id: string) => `message:${id}`;
export const artifactKey = (id: string) => `artifact:${id}`;
export const surfaceKey = (id: string) => `surface:${id}`;
export const spanKey = ({ kind, id }: Span) => `span:${kind}:${id}`;

const TERMINAL = ["COMPLETED", "CANCELED", "FAILED", "REJECTED"];

export const isTerminal = (state?: string) => TERMINAL.includes(state ?? "");
export const isWorking = (state?: string) => state === "WORKING" || state === "SUBMITTED";

/** Searches from the end, where nearly every change happens. */
export function entryOf(view: TaskView, key: string): Entry | undefined {
  return view.entries.findLast((entry) => entry.key === key);
}
