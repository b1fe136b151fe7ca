// Splits Markdown into blocks, parsing only the end again when the text has merely grown.

import { Lexer, type MarkedToken } from "marked";

/** A later part of a long list or table has a `lead`: the lines that must precede it to be parsed. */
export type Block = MarkedToken & { readonly lead?: string };

interface Blocks {
  readonly text: string;
  readonly tokens: readonly Block[];
  /** How many tokens no further text can change, and where they end in `text`. */
  readonly settled: { readonly tokens: number; readonly length: number };
}

export const NO_BLOCKS: Blocks = { text: "", tokens: [], settled: { tokens: 0, length: 0 } };

/** Inline parsing is quadratic at worst, so a paragraph past either limit is drawn as it is. */
const LONGEST_PARAGRAPH = 20_000;
const MOST_EMPHASIS_MARKS = 1000;
/** The most items or rows in one block. */
const MOST_ITEMS = 100;

export function parseBlocks(source: string, previous = NO_BLOCKS): Blocks {
  const text = source.replace(/\r\n?/g, "\n");
  if (text === previous.text) return previous;
  // A link definition reaches across blocks, so a text that has one is always parsed whole.
  const base =
    text.startsWith(previous.text) && !previous.tokens.some(isDefinition) ? previous : NO_BLOCKS;
  const tail = resume(text.slice(base.settled.length), base.tokens[base.settled.tokens]).flatMap(
    cut,
  );
  const defines = tail.some(isDefinition);
  if (base.settled.length > 0 && defines) return parseBlocks(text);

  const tokens = [...base.tokens.slice(0, base.settled.tokens), ...tail].map((token, i) => {
    const old = base.tokens[i];
    return old?.raw === token.raw && !defines ? old : token;
  });
  // The last block can still join the one before it, as "1" becomes the next item of a list.
  const open = tail.findLastIndex(
    (token, i) => token.type !== "space" && tail.slice(i + 1).some(({ type }) => type !== "space"),
  );
  const closed = tail.slice(0, Math.max(open, 0));
  const raw = closed.map((token) => token.raw).join("");
  const settled = text.startsWith(raw, base.settled.length)
    ? { tokens: base.settled.tokens + closed.length, length: base.settled.length + raw.length }
    : base.settled;
  return { text, tokens, settled };
}

/** Parses `text`, which began with the block `open` when it was shorter. */
function resume(text: string, open?: Block): Block[] {
  const lead = open?.lead;
  if (lead === undefined) return lex(text);
  const [first, ...rest] = lex(lead + text);
  if (!first) return [];
  const start = open?.type === "list" && { start: open.start };
  return [{ ...first, ...start, lead, raw: first.raw.slice(lead.length) }, ...rest];
}

/** Cuts a long list or table in parts, so that its beginning is settled while its end still grows. */
function cut(block: Block): Block[] {
  if (block.type === "list" && block.items.length > MOST_ITEMS) {
    const lengths = block.items.map(({ raw }) => raw.length);
    return partsOf(block, lengths, "").map(({ from, ...part }) => ({
      ...block,
      ...part,
      items: block.items.slice(from, from + MOST_ITEMS),
      start: block.start === "" ? "" : block.start + from,
    }));
  }
  if (block.type === "table" && block.rows.length > MOST_ITEMS) {
    const lines = block.raw.split(/(?<=\n)/);
    const header = block.lead ? "" : lines.splice(0, 2).join("");
    const lengths = block.rows.map((_, i) => (lines[i]?.length ?? 0) + (i > 0 ? 0 : header.length));
    return partsOf(block, lengths, block.lead ?? header).map(({ from, ...part }) => ({
      ...block,
      ...part,
      rows: block.rows.slice(from, from + MOST_ITEMS),
    }));
  }
  return [block];
}

/** Each part's first item and its source, given the length of every item's source. */
function partsOf(block: Block, lengths: number[], lead: string) {
  const parts = [];
  let start = 0;
  for (let from = 0; from < lengths.length; from += MOST_ITEMS) {
    const next = from + MOST_ITEMS;
    const length = lengths.slice(from, next).reduce((sum, length) => sum + length);
    const raw = block.raw.slice(start, next < lengths.length ? start + length : undefined);
    parts.push({ from, raw, lead: from > 0 ? lead : block.lead });
    start += length;
  }
  return parts;
}

class BoundedLexer extends Lexer {
  override inlineTokens(text: string, tokens: MarkedToken[] = []) {
    const isParsable =
      text.length <= LONGEST_PARAGRAPH && text.split(/[*_~]+/).length <= MOST_EMPHASIS_MARKS;
    if (isParsable) return super.inlineTokens(text, tokens);
    tokens.push({ type: "text", raw: text, text });
    return tokens;
  }
}

function lex(text: string): MarkedToken[] {
  try {
    return new BoundedLexer().lex(text) as MarkedToken[];
  } catch {
    // Thousands of nested quotes overflow the stack.
    return [{ type: "html", raw: text, text, block: true, pre: false }];
  }
}

const isDefinition = ({ type }: MarkedToken) => type === "def";
