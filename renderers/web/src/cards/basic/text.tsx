// Text, as Markdown.

import { createComponentImplementation } from "@a2ui/react/v0_9";
import { TextApi } from "@a2ui/web_core/v0_9";
import { use } from "react";
import { InsideControl } from "@/components/media";
import { InlineMarkdown, Markdown } from "@/markdown/markdown";
import { textOf } from "@/model/json";
import { container, placed } from "../common";

// The page has the first two heading levels.
const HEADINGS = {
  h1: ["h3", "text-[28px] leading-9 font-semibold tracking-tight"],
  h2: ["h3", "text-xl leading-7 font-semibold tracking-tight"],
  h3: ["h4", "text-base leading-6 font-semibold"],
  h4: ["h5", "text-[15px] leading-5.5 font-semibold"],
  h5: ["h6", "text-sm font-medium"],
} as const;

/** Most texts are a word or a number, and need no parser. */
const MARKUP = /[\n\\`*_~[<&@]|:\/\/|www\.|^([\s#>+-]|\d+[.)]\s)/;

/** Part of a line, such as " - Qty: " or "1.", which Markdown would take for a list. */
const FRAGMENT = /^( .*|[-+*]|\d+[.)]) ?$/;

export const TextView = createComponentImplementation(TextApi, ({ props }) => {
  const text = textOf(props.text);
  const { variant = "body" } = props;
  const isPlain = !MARKUP.test(text);
  const inline = isPlain ? text : <InlineMarkdown text={text} />;
  if (use(InsideControl)) return <span {...placed("text", props)}>{inline}</span>;
  if (variant === "body") {
    return (
      <div {...container("text", props)}>
        {isPlain || FRAGMENT.test(text) ? inline : <Markdown text={text} />}
      </div>
    );
  }
  if (variant === "caption" || !text.trim()) {
    return (
      <p
        {...container("caption", props)}
        className="text-[13px] leading-5 whitespace-pre-line text-muted-foreground"
      >
        {inline}
      </p>
    );
  }
  const [Heading, className] = HEADINGS[variant];
  return (
    <Heading {...placed("text", props)} className={className}>
      {inline}
    </Heading>
  );
});
