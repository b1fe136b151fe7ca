// Plain text of any length. It is cut into pieces, so that as it grows only the last is laid out again.

const LINES = /[\s\S]{1,8000}[^\n]*\n?/g;
/** Prose with no line break in reach is cut at a space. */
const WORDS = /[\s\S]{1,8000}[^\n]{0,2000}\S*\s?/g;

/** Prose far from the screen is not laid out at all. Code is, since its widest line sets its width. */
export function LongText({ text, isCode }: { text: string; isCode?: boolean }) {
  const pieces = text.match(isCode ? LINES : WORDS) ?? [];
  if (pieces.length < 2) return text;
  return pieces.map((piece, i) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: a piece keeps its place as the text grows
    <span key={i} className={isCode ? "block" : "piece"}>
      {piece}
    </span>
  ));
}
