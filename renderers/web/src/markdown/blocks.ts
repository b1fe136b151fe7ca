// Splits Markdown into blocks, parsing only the end again when the text has merely grown.

import { Lexer, type MarkedToken } from "marked";

export interface Blocks {
  readonly text: string;
  readonly tokens: readonly MarkedToken[];
  /** How many tokens no further text can change, and where they end in `text`. */
  readonly settled: { readonly tokens: number; readonly length: number };
}

export const NO_BLOCKS: Blocks = { text: "", tokens: [], settled: { tokens: 0, length: 0 } };

/** Inline parsing is quadratic at worst, so a paragraph past either limit is drawn as it is. */
const LONGEST_PARAGRAPH = 20_000;
const MOST_EMPHASIS_MARKS = 1000;

export function parseBlocks(source: string, previous = NO_BLOCKS): Blocks {
  const text = source.replace(/\r\n?/g, "\n");
  if (text === previous.text) return previous;
  // A link definition reaches across blocks, so a text that has one is always parsed whole.
  const base =
    text.startsWith(previous.text) && !previous.tokens.some(isDefinition) ? previous : NO_BLOCKS;
  const tail = lex(text.slice(base.settled.length));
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
