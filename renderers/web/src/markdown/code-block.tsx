// Code with its colours and a button that copies it.

import { type ReactNode, startTransition, useEffect, useState } from "react";
import { pause } from "@/client/backoff";
import { CopyButton } from "@/components/copy-button";
import { LongText } from "@/components/long-text";

/** Colouring more would hold the main thread for too long. The rest stays plain. */
const MOST_COLOURED = 12_000;
/** Growing code is coloured again once it has grown by this much, or has rested. */
const RECOLOUR_GROWTH = 1.1;
const REST_MS = 120;

interface Props {
  code: string;
  language?: string;
  title?: string;
}

export function CodeBlock({ code, language, title }: Props) {
  // Where code is too long to colour, the colours end with a line.
  const end = code.length > MOST_COLOURED ? code.lastIndexOf("\n", MOST_COLOURED) + 1 : code.length;
  const start = code.slice(0, end);
  const coloured = useColours(start, language?.toLowerCase());
  const name = title || language || "Code";
  return (
    <div data-wide className="min-w-0 overflow-hidden rounded-xl border bg-sidebar">
      <div className="flex h-9 items-center justify-between gap-2 border-b pr-1 pl-4 font-mono text-xs text-muted-foreground in-[.confirmation]:hidden">
        <span className="truncate">{name}</span>
        <CopyButton text={code} label="Copy code" />
      </div>
      <pre
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        tabIndex={0}
        className="overflow-x-auto px-4 py-3 text-[13px] leading-[1.6] -outline-offset-2"
      >
        <code>
          <span className="block">
            {coloured?.nodes}
            {start.slice(coloured?.code.length ?? 0)}
          </span>
          <LongText text={code.slice(end)} isCode />
        </code>
      </pre>
    </div>
  );
}

/** The colours of the longest start of `code` that has them so far. */
function useColours(code: string, language: string | undefined) {
  const [done, setDone] = useState<{ code: string; language: string; nodes: ReactNode }>();
  const usable =
    done && done.language === language && code.startsWith(done.code) ? done : undefined;
  const length = usable?.code.length ?? 0;
  useEffect(() => {
    if (!language || length === code.length) return;
    const colour = async () => {
      const { highlight } = await import("./highlight");
      // Every block that waited for the import would otherwise be coloured in one task.
      await pause(0);
      startTransition(() => setDone({ code, language, nodes: highlight(code, language) }));
    };
    // Plain code is still code, so a failure to load the colours is not worth an error.
    const timer = setTimeout(
      () => colour().catch(() => {}),
      code.length > length * RECOLOUR_GROWTH ? 0 : REST_MS,
    );
    return () => clearTimeout(timer);
  }, [code, language, length]);
  return usable;
}
