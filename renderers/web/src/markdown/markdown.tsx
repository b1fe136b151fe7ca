// Markdown as React elements. No string ever becomes HTML, so markup in the text stays text.

import { CheckIcon } from "lucide-react";
import type { MarkedToken, Token, Tokens } from "marked";
import { Fragment, memo, type ReactNode, useEffect, useState } from "react";
import { Link } from "@/components/link";
import { LongText } from "@/components/long-text";
import { RemoteImage } from "@/components/media";
import { Table } from "@/components/ui/table";
import { cn } from "@/lib/cn";
import { sameItems } from "@/model/json";
import { type Block as BlockToken, NO_BLOCKS, parseBlocks } from "./blocks";
import { CitedText, CitingBlock } from "./citations";
import { CodeBlock } from "./code-block";

const MAX_NESTING = 32;
/** How many characters of blocks are laid out, or skipped, together. */
const PIECE = 6000;
/** What a block counts for besides its text, since short ones are tall for their length. */
const BLOCK = 120;
/** How many characters are parsed and drawn in a frame, when many arrive at once. */
const STEP = 12_000;

export function Markdown({ text, className }: { text: string; className?: string }) {
  const pieces = piecesOf(useTokens(useInSteps(text)));
  return (
    <div className={cn("min-w-0", className)}>
      {each(pieces, (tokens) => (
        <Piece tokens={tokens} />
      ))}
    </div>
  );
}

function useInSteps(text: string) {
  const [limit, setLimit] = useState(2 * STEP);
  const isBehind = limit < text.length;
  useEffect(() => {
    if (!isBehind) return;
    const frame = requestAnimationFrame(() => setLimit(limit + STEP));
    return () => cancelAnimationFrame(frame);
  }, [isBehind, limit]);
  return text.slice(0, limit);
}

function piecesOf(tokens: readonly MarkedToken[]) {
  const pieces: MarkedToken[][] = [];
  let length = PIECE;
  for (const token of tokens.filter(({ type }) => type !== "space")) {
    if (length >= PIECE) {
      pieces.push([]);
      length = 0;
    }
    pieces.at(-1)?.push(token);
    length += token.raw.length + BLOCK;
  }
  return pieces;
}

const Piece = memo(
  ({ tokens }: { tokens: MarkedToken[] }) => (
    <div className="markdown piece">
      {each(tokens, (token) => (
        <Block token={token} />
      ))}
    </div>
  ),
  (old, next) => sameItems(old.tokens, next.tokens),
);

/** For headings, captions and labels: emphasis and links, and no blocks. */
export function InlineMarkdown({ text }: { text: string }) {
  const inline = useTokens(text).flatMap((token): Token[] =>
    token.type === "paragraph" || token.type === "heading"
      ? token.tokens
      : [{ type: "escape", raw: token.raw, text: token.raw }],
  );
  return draw(inline, 0);
}

function useTokens(text: string) {
  const [cache] = useState({ blocks: NO_BLOCKS });
  // The result depends on the text alone, so writing the cache while rendering is safe.
  cache.blocks = parseBlocks(text, cache.blocks);
  return cache.blocks.tokens;
}

const Block = memo(({ token }: { token: MarkedToken }) => (
  <CitingBlock>{drawToken(token, 0)}</CitingBlock>
));

function draw(tokens: readonly Token[], depth: number): ReactNode {
  return each(tokens, (token) =>
    depth > MAX_NESTING ? token.raw : drawToken(token as MarkedToken, depth + 1),
  );
}

function each<T>(items: readonly T[], drawItem: (item: T) => ReactNode) {
  // biome-ignore lint/suspicious/noArrayIndexKey: tokens have no identity but their place
  return items.map((item, i) => <Fragment key={i}>{drawItem(item)}</Fragment>);
}

function drawToken(token: BlockToken, depth: number): ReactNode {
  switch (token.type) {
    case "paragraph":
      return <p>{draw(token.tokens, depth)}</p>;
    case "heading": {
      // The page has the first two levels.
      const Heading = (["h3", "h4", "h5"] as const)[token.depth - 1] ?? "h6";
      return <Heading>{draw(token.tokens, depth)}</Heading>;
    }
    case "blockquote":
      return <blockquote>{draw(token.tokens, depth)}</blockquote>;
    case "list": {
      const items = each(token.items, (item) => (
        <li data-task={item.task || undefined}>{draw(item.tokens, depth)}</li>
      ));
      const [List, start] = token.ordered
        ? (["ol", Number(token.start)] as const)
        : (["ul"] as const);
      return (
        <List start={start} data-continued={token.lead}>
          {items}
        </List>
      );
    }
    case "checkbox":
      return (
        <span
          role="img"
          aria-label={token.checked ? "Done" : "To do"}
          className="mr-2 -ml-5.5 inline-grid size-3.5 place-items-center rounded border border-muted-foreground align-[-2px]"
        >
          {token.checked && <CheckIcon className="size-2.5" strokeWidth={3} />}
        </span>
      );
    case "code":
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0]} />;
    case "table":
      return drawTable(token, depth);
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "strong":
      return <strong>{draw(token.tokens, depth)}</strong>;
    case "em":
      return <em>{draw(token.tokens, depth)}</em>;
    case "del":
      return <del>{draw(token.tokens, depth)}</del>;
    case "codespan":
      return <code className="rounded-md bg-muted px-1.5 py-0.5 text-[0.87em]">{token.text}</code>;
    case "link":
      return <Link href={decode(token.href)}>{draw(token.tokens, depth)}</Link>;
    case "image":
      return (
        <RemoteImage
          url={decode(token.href)}
          description={token.text}
          className="max-h-96 rounded-xl"
          tileClassName="h-28 w-56 max-w-full rounded-xl"
        />
      );
    case "text":
      return token.tokens ? draw(token.tokens, depth) : <CitedText text={decode(token.text)} />;
    case "escape":
      return token.text;
    case "html":
      if (token.block)
        return (
          <p className="whitespace-pre-wrap">
            <LongText text={token.text.trimEnd()} />
          </p>
        );
      return /^<br\s*\/?>$/i.test(token.text) ? <br /> : token.text;
    default:
      return null;
  }
}

function drawTable({ header, rows }: Tokens.Table, depth: number) {
  const style = ({ align }: Tokens.TableCell) => ({ textAlign: align ?? undefined });
  return (
    <div className="overflow-hidden rounded-xl border">
      <Table label="Table">
        <thead>
          <tr>
            {each(header, (cell) => (
              <th style={style(cell)}>{draw(cell.tokens, depth)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {each(rows, (row) => (
            <tr>
              {each(row, (cell) => (
                <td style={style(cell)}>{draw(cell.tokens, depth)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </Table>
    </div>
  );
}

const entities = new Map<string, string>();

/** The browser knows the entities' names. It is given one entity at a time, and never markup. */
function decode(text: string) {
  return text.replace(/&#?\w{1,32};/g, (entity) => {
    const known =
      entities.get(entity) ??
      new DOMParser().parseFromString(`<p>${entity}`, "text/html").body.textContent;
    entities.set(entity, known);
    return known;
  });
}
