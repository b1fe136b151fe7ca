// The table from media type to view. The page declares its keys to the server, and names any other.

import { CheckIcon, MousePointerClickIcon } from "lucide-react";
import type { FC } from "react";
import { useTask } from "@/app/session-context";
import { LongText } from "@/components/long-text";
import { Placeholder } from "@/components/placeholder";
import { Bubble, Marker } from "@/components/ui/message";
import { CodeBlock } from "@/markdown/code-block";
import { Markdown } from "@/markdown/markdown";
import { childOf, textOf } from "@/model/json";
import { A2UI, CONTROL } from "@/model/names";
import { type Content, entryOf, surfaceKey } from "@/model/view";

interface ViewProps {
  value: unknown;
  /** The person who sent it. Absent when the agent did. */
  author?: string;
}

const VIEWS = new Map<string, FC<ViewProps>>([
  ["text/plain", Words],
  ["text/markdown", Words],
  ["application/json", Json],
  // The agent's A2UI is folded into surfaces, so what reaches this view is a person's action.
  [A2UI, Actions],
  [CONTROL, Control],
]);

export const MEDIA_TYPES = [...VIEWS.keys()];

export function Contents({ contents, author }: { contents: readonly Content[]; author?: string }) {
  return contents.map(({ mediaType, value }, place) => {
    const View = value === undefined ? undefined : VIEWS.get(mediaType);
    const key = `${place}:${mediaType}`;
    if (!View)
      return (
        <Placeholder key={key} name={mediaType}>
          cannot be shown here.
        </Placeholder>
      );
    return <View key={key} value={value} author={author} />;
  });
}

export function Said({ text, className }: { text: string; className?: string }) {
  return (
    <Bubble variant="muted" className={className}>
      <LongText text={text} />
    </Bubble>
  );
}

function Words({ value, author }: ViewProps) {
  const text = textOf(value);
  return author ? <Said text={text} /> : <Markdown text={text} />;
}

function Json({ value }: ViewProps) {
  return (
    <CodeBlock
      code={typeof value === "string" ? value : JSON.stringify(value, null, 2)}
      language="json"
    />
  );
}

function Control({ value, author }: ViewProps) {
  if (childOf(value, "action") !== "complete") return <Json value={value} />;
  return (
    <Marker>
      <CheckIcon /> {author} completed the task
    </Marker>
  );
}

function Actions({ value, author }: ViewProps) {
  const action = [value]
    .flat()
    .map((message) => childOf(message, "action"))
    .find(Boolean);
  const field = (key: string) => textOf(childOf(action, key));
  const label = useTask((task) => {
    const entry = entryOf(task, surfaceKey(field("surfaceId")));
    const components = entry?.kind === "surface" ? entry.surface.components : undefined;
    const source = components?.get(field("sourceComponentId"));
    const text =
      components?.get(textOf(source?.child))?.text ?? childOf(source?.rowAction, "label");
    // The server escapes its labels for Markdown.
    return typeof text === "string" ? text.replace(/\\([^\w\s]|_)/g, "$1") : undefined;
  });
  if (!action) return null;
  const name = field("name");
  const decision =
    name === "harness.confirm" ? "Confirm" : name === "harness.dismiss" ? "Dismiss" : undefined;
  return (
    <Marker>
      <MousePointerClickIcon />
      <span className="truncate">
        {author} pressed{" "}
        <span className="font-medium text-foreground">{decision ?? label ?? name}</span>
      </span>
    </Marker>
  );
}
