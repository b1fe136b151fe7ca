// Where the time and the tokens went: model rounds, tool calls and compactions.

import { ActivityIcon } from "lucide-react";
import { useState } from "react";
import { useTask } from "@/app/session-context";
import { inWords } from "@/components/state";
import { Button } from "@/components/ui/button";
import { cn } from "@/lib/cn";
import { duration } from "@/lib/duration";
import type { Span } from "@/model/metadata";
import { spanKey } from "@/model/view";
import { Empty, Section } from "./section";

const PAGE = 60;

export function TracePane() {
  const trace = useTask((task) => task.trace);
  const [limit, setLimit] = useState(PAGE);
  if (trace.length === 0)
    return (
      <Empty icon={ActivityIcon}>
        Nothing has run yet. Model rounds and tool calls appear here.
      </Empty>
    );
  const shown = trace.slice(-limit);
  const longest = shown.reduce((most, { ms = 0 }) => Math.max(most, ms), 1);
  const totals = { Input: "inputTokens", Cached: "cachedTokens", Output: "outputTokens" } as const;
  return (
    <>
      <Section title="Tokens">
        <dl className="grid grid-cols-3 divide-x rounded-xl border bg-card shadow-xs">
          {Object.entries(totals).map(([name, key]) => (
            <div key={name} className="px-3 py-2">
              <dt className="text-xs text-muted-foreground">{name}</dt>
              <dd className="font-semibold tabular-nums">
                {shown.reduce((sum, span) => sum + (span[key] ?? 0), 0).toLocaleString()}
              </dd>
            </div>
          ))}
        </dl>
      </Section>
      <Section title="Timeline" aside={trace.length > limit ? `last ${limit}` : undefined}>
        {trace.length > limit && (
          <Button
            variant="outline"
            size="sm"
            className="mb-3 w-full"
            onClick={() => setLimit(limit + PAGE)}
          >
            Show more
          </Button>
        )}
        <ol className="space-y-3">
          {shown.map((span) => (
            <SpanRow key={spanKey(span)} span={span} longest={longest} />
          ))}
        </ol>
      </Section>
    </>
  );
}

function SpanRow({ span, longest }: { span: Span; longest: number }) {
  const { kind, state, ms, firstTokenMs, inputTokens, outputTokens = 0 } = span;
  const isTool = kind === "tool";
  const facts = [
    inputTokens !== undefined &&
      `${inputTokens.toLocaleString()} in, ${outputTokens.toLocaleString()} out`,
    firstTokenMs !== undefined && `first token ${duration(firstTokenMs)}`,
  ].filter(Boolean);
  return (
    <li className={cn(isTool && "pl-3")}>
      <p className="flex items-baseline justify-between gap-2">
        <span className={cn("truncate", isTool ? "font-mono text-xs" : "font-medium")}>
          {span.name ?? `${inWords(kind)} ${span.round ?? ""}`}
        </span>
        <span
          className={cn(
            "shrink-0 text-xs tabular-nums",
            state === "failed" ? "text-destructive" : "text-muted-foreground",
          )}
        >
          {state === "done" && ms !== undefined ? duration(ms) : state}
        </span>
      </p>
      {ms !== undefined && (
        <div
          className="my-1 h-1 min-w-1 rounded-full"
          style={{
            width: `${(ms / longest) * 100}%`,
            background: `var(--chart-${isTool ? 2 : 1})`,
          }}
        />
      )}
      <p className="text-xs text-muted-foreground">{facts.join(" · ")}</p>
    </li>
  );
}
