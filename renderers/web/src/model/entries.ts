// How messages, artifacts and spans become entries of the transcript.

import { type Artifact, type Message, type Part, Role } from "@a2a-js/sdk";
import { childOf, itemsOf, textOf } from "./json";
import { activityOf, Citation, type Span } from "./metadata";
import { A2UI, A2UI_ALIAS } from "./names";
import { applyMessage, SurfaceMessage, surfaceIdOf } from "./surface";
import { artifactKey, type Content, type Entry, messageKey, spanKey, surfaceKey } from "./view";

/** Entries by key, in order of first appearance. A `Map` is one. */
export interface Entries {
  get(key: string): Entry | undefined;
  set(key: string, entry: Entry): void;
  delete(key: string): void;
}

export function addMessage(entries: Entries, message: Message) {
  const key = messageKey(message.messageId);
  if (entries.get(key)) return;
  const all = message.parts.map(contentOf);
  if (message.role === Role.ROLE_USER) {
    const author = textOf(childOf(message.metadata, "participant_id"));
    entries.set(key, { kind: "user", key, author, contents: all });
    return;
  }

  const activity = activityOf(message.metadata);
  const citations = itemsOf(Citation, activity.citations);
  const error = textOf(activity.error) || undefined;
  const contents = all.filter((content) => !isA2ui(content) && !isBlank(content));
  if (typeof activity.artifactId === "string" && !error) {
    // The closing message repeats a reply, so the two are one entry.
    const key = artifactKey(activity.artifactId);
    const reply = entries.get(key);
    if (reply?.kind === "agent") {
      if (!reply.isAnswer) entries.set(key, { ...reply, citations, isAnswer: true });
    } else if (contents.length > 0) {
      entries.set(key, { kind: "agent", key, contents, citations, isAnswer: true });
    }
  } else if (contents.length > 0) {
    entries.set(key, { kind: "agent", key, contents, citations, error });
  }
  addSurfaces(entries, key, all);
}

export function addArtifact(entries: Entries, artifact: Artifact, append: boolean) {
  const key = artifactKey(artifact.artifactId);
  const all = artifact.parts.map(contentOf);
  addSurfaces(entries, key, all);
  if (all.length > 0 && all.every(isA2ui)) return;

  const before = entries.get(key);
  if (append && before?.kind === "missing") return;
  const kept = append && before?.kind === "agent" ? before : undefined;
  const contents = [...(kept?.contents ?? [])];
  for (const content of all.filter((content) => !isA2ui(content) && !isBlank(content))) {
    const last = contents.at(-1);
    if (isText(last) && isText(content) && last.mediaType === content.mediaType) {
      contents[contents.length - 1] = { ...last, value: last.value + content.value };
    } else {
      contents.push(content);
    }
  }
  if (contents.length === 0) entries.delete(key);
  else entries.set(key, { kind: "agent", key, contents, citations: kept?.citations ?? [] });
}

export function addSpan(entries: Entries, span: Span) {
  if (span.kind !== "tool") return;
  const key = spanKey(span);
  entries.set(key, { kind: "activity", key, span });
}

function addSurfaces(entries: Entries, origin: string, contents: Content[]) {
  const fresh = new WeakSet<object>();
  const messages = contents.filter(isA2ui).flatMap(({ value }) => value);
  for (const message of itemsOf(SurfaceMessage, messages)) {
    const key = surfaceKey(surfaceIdOf(message));
    const found = entries.get(key);
    const before = found?.kind === "surface" ? found : undefined;
    const surface = applyMessage(before?.surface, message, fresh);
    if (surface)
      entries.set(key, { kind: "surface", key, origin: before?.origin ?? origin, surface });
    else entries.delete(key);
  }
}

function contentOf({ content, mediaType, metadata }: Part): Content {
  const fallback =
    content?.$case === "text"
      ? "text/plain"
      : content?.$case === "data"
        ? "application/json"
        : "application/octet-stream";
  const declared = mediaType || textOf(childOf(metadata, "mimeType")) || fallback;
  const isInline = content?.$case === "text" || content?.$case === "data";
  return {
    mediaType: declared === A2UI_ALIAS ? A2UI : declared.replace(/;\s*charset=[^;]*/i, ""),
    value: isInline ? content.value : undefined,
  };
}

const isA2ui = ({ mediaType }: Content) => mediaType === A2UI;
const isBlank = ({ value }: Content) => value === "";

function isText(content?: Content): content is Content & { value: string } {
  return typeof content?.value === "string";
}
