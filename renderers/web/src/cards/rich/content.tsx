// The rich catalog's small views. Their text is drawn literally, never as Markdown.

import { createComponentImplementation } from "@a2ui/react/v0_9";
import { TrendingDownIcon, TrendingUpIcon } from "lucide-react";
import { Passage } from "@/components/passage";
import { Badge } from "@/components/ui/badge";
import { cn } from "@/lib/cn";
import { CodeBlock } from "@/markdown/code-block";
import { textOf } from "@/model/json";
import { container } from "../common";
import { CitationCardApi, CodeBlockApi, MetricCardApi, TypographyApi } from "./api";
import { writerOf } from "./format";

const TONES = {
  default: { text: "", badge: "secondary" },
  muted: { text: "text-muted-foreground", badge: "secondary" },
  positive: { text: "text-success", badge: "success" },
  warning: { text: "text-warning", badge: "warning" },
  negative: { text: "text-destructive", badge: "destructive" },
} as const;

const VARIANTS = {
  display: ["h3", "text-3xl font-semibold tracking-tight"],
  title: ["h3", "text-xl font-semibold tracking-tight"],
  subtitle: ["h4", "text-base font-medium"],
  body: ["p", "leading-6"],
  label: ["p", "text-[13px] font-medium"],
  quote: ["blockquote", "border-l-2 border-input pl-3.5 leading-6"],
  mono: ["p", "font-mono text-[13px]"],
} as const;

export const TypographyView = createComponentImplementation(TypographyApi, ({ props }) => {
  const text = textOf(props.text);
  const [Element, className] = VARIANTS[text ? (props.variant ?? "body") : "body"];
  return (
    <div {...container("text", props)}>
      <Element
        className={cn("whitespace-pre-wrap", className, TONES[props.tone ?? "default"].text)}
      >
        {text}
      </Element>
    </div>
  );
});

export const CitationCardView = createComponentImplementation(CitationCardApi, ({ props }) => (
  <div {...container("citation", props)} data-wide>
    <Passage {...props} />
  </div>
));

export const CodeBlockView = createComponentImplementation(CodeBlockApi, ({ props }) => (
  <div {...container("code", props)} data-wide>
    <CodeBlock code={textOf(props.code)} language={props.language} title={textOf(props.title)} />
  </div>
));

export const MetricCardView = createComponentImplementation(MetricCardApi, ({ props }) => {
  const delta = textOf(props.delta);
  const description = textOf(props.description);
  const tone = TONES[props.tone ?? "default"];
  return (
    <div
      {...container("metric", props)}
      data-wide
      className="flex flex-col gap-1 rounded-2xl border bg-card p-4 text-start shadow-xs"
    >
      <p className="text-[13px] text-muted-foreground">{textOf(props.label)}</p>
      <p className="flex flex-wrap items-center gap-x-2 gap-y-0.5">
        <span className={cn("min-w-0 text-2xl font-semibold tracking-tight", !delta && tone.text)}>
          {writerOf(props)(props.value)}
        </span>
        {delta && (
          <Badge variant={tone.badge} className="gap-1 px-1.5">
            {delta.startsWith("+") && <TrendingUpIcon />}
            {/^[-−]/.test(delta) && <TrendingDownIcon />}
            {delta}
          </Badge>
        )}
      </p>
      {description && <p className="text-xs text-muted-foreground">{description}</p>}
    </div>
  );
});
