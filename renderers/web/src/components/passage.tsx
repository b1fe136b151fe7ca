// A retrieved passage and where it came from, drawn literally.

import type { Citation } from "@/model/metadata";
import { Link } from "./link";

export function Passage({ n, source = "", title, quote }: Partial<Citation>) {
  return (
    <figure className="rounded-xl border bg-card p-3.5 text-[13px] leading-5 shadow-xs">
      <figcaption className="flex items-start gap-2.5">
        <span className="grid h-5 min-w-5 place-items-center rounded-md bg-brand/10 px-1 text-[11px] font-semibold text-brand">
          {n}
        </span>
        <span className="flex min-w-0 flex-wrap items-baseline gap-x-2 wrap-anywhere">
          {title && <span className="font-medium">{title}</span>}
          <span className="font-mono text-xs text-muted-foreground">
            <Link href={source}>{source}</Link>
          </span>
        </span>
      </figcaption>
      {quote && (
        <blockquote className="mt-2.5 ml-2.5 border-l-2 border-brand/40 pl-4.5 wrap-anywhere whitespace-pre-line text-muted-foreground">
          {quote}
        </blockquote>
      )}
    </figure>
  );
}
