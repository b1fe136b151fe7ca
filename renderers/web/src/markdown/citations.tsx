// Markers such as [1] in an answer, which open their passage right under the block that cites it.

import { FileTextIcon } from "lucide-react";
import { type ComponentProps, createContext, type ReactNode, use, useState } from "react";
import { LongText } from "@/components/long-text";
import { InsideControl } from "@/components/media";
import { Passage } from "@/components/passage";
import type { Citation } from "@/model/metadata";

/** The passages that the server vouches for. A marker that matches none stays text. */
export const Citations = createContext<readonly Citation[]>([]);

const Opened = createContext<{ n?: number; toggle: (n: number) => void } | undefined>(undefined);

export function CitingBlock({ children }: { children: ReactNode }) {
  const [n, setN] = useState<number>();
  const open = use(Citations).find((citation) => citation.n === n);
  return (
    <Opened value={{ n, toggle: (next) => setN(next === n ? undefined : next) }}>
      {children}
      {open && <Passage {...open} />}
    </Opened>
  );
}

export function CitedText({ text }: { text: string }) {
  const citations = use(Citations);
  if (citations.length === 0 || use(InsideControl)) return <LongText text={text} />;
  // Splitting on a captured group leaves the markers at the odd places.
  return text.split(/(\[\d+(?:, ?\d+)*\])/).flatMap((piece, place): ReactNode[] => {
    const numbers = place % 2 === 1 ? [...new Set(piece.slice(1, -1).split(",").map(Number))] : [];
    const cited = numbers.map((n) => citations.find((citation) => citation.n === n));
    if (!cited.some(Boolean)) return [piece];
    return cited.map((citation, i) =>
      citation ? (
        <Opener
          // biome-ignore lint/suspicious/noArrayIndexKey: one text can cite a passage twice
          key={`${place}:${citation.n}`}
          citation={citation}
          aria-label={`Source ${citation.n}: ${nameOf(citation)}`}
          className="mx-px inline-grid h-4.5 min-w-4.5 place-items-center rounded-md bg-brand/10 px-1 align-[2px] text-[11px] leading-none font-semibold text-brand hover:bg-brand/20 aria-expanded:bg-brand aria-expanded:text-background"
        >
          {citation.n}
        </Opener>
      ) : (
        `[${numbers[i]}]`
      ),
    );
  });
}

/** Every passage that an answer cites, in a row under it. */
export function Sources() {
  const citations = use(Citations);
  if (citations.length === 0) return null;
  return (
    <CitingBlock>
      <ul aria-label="Sources" className="flex flex-wrap gap-1.5">
        {citations.map((citation) => (
          <li key={citation.n} className="flex max-w-full">
            <Opener
              citation={citation}
              className="flex h-7 max-w-72 min-w-0 items-center gap-1.5 rounded-full border px-2.5 text-xs text-muted-foreground hover:bg-accent aria-expanded:bg-accent aria-expanded:text-foreground"
            >
              <FileTextIcon className="size-3.5 shrink-0" />
              <span className="font-medium text-foreground">{citation.n}</span>
              <span className="truncate">{nameOf(citation)}</span>
            </Opener>
          </li>
        ))}
      </ul>
    </CitingBlock>
  );
}

function Opener({ citation, ...props }: ComponentProps<"button"> & { citation: Citation }) {
  const opened = use(Opened);
  const isOpen = opened?.n === citation.n;
  const toggle = () => opened?.toggle(citation.n);
  return (
    <button
      type="button"
      title={citation.source}
      aria-expanded={isOpen}
      onClick={toggle}
      onKeyDown={({ key }) => key === "Escape" && isOpen && toggle()}
      {...props}
    />
  );
}

const nameOf = ({ title, source }: Citation) => title || source;
