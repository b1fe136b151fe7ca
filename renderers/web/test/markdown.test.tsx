// Markdown that grows gives the same page as Markdown that arrives whole.

import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { NO_BLOCKS, parseBlocks } from "@/markdown/blocks";
import { Citations } from "@/markdown/citations";
import { Markdown } from "@/markdown/markdown";

const SAMPLES = [
  "# Plan\n\nFirst *line*\nsecond line\n\n1. one\n\n2. two\n   - inner\n\nTitle\n=====\n\n> quoted\nlazy\n\nEnd",
  "Intro\r\n\r\n```js\r\nlet a;\r\n\r\nlet b;\r\n```\r\n\r\n| a | b |\r\n|---|---|\r\n| 1 | 2 |\r\n\r\n    code\r\n\r\n    more\r\n",
  "See [the manual][m].\n\nOne\n\nTwo\n\n[m]: https://example.com/manual\n\nAnd [again][m].",
];

test.each(SAMPLES)("chunking never changes the blocks of %j", (text) => {
  let grown = NO_BLOCKS;
  for (let length = 1; length <= text.length; length++) {
    const start = text.slice(0, length);
    grown = parseBlocks(start, grown);
    expect(grown.tokens, start).toEqual([...parseBlocks(start).tokens]);
  }
});

const lines = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => line(n)).join("");

test.each([
  ["list", lines(330, (n) => `1. *n${n}*\n${n % 7 ? "" : "   - inner\n"}`)],
  ["list", lines(330, (n) => `- n${n}\n\n`)],
  ["table", `| a | b |\n|---|--:|\n${lines(330, (n) => `| n${n} | x |\n`)}`],
])("a long %s settles in parts, which are the same however it arrives", (type, block) => {
  const text = `Intro\n\n${block}\nAfter\n\nEnd`;
  let grown = NO_BLOCKS;
  for (let length = 0; length < text.length; length += 23) {
    const start = text.slice(0, length);
    grown = parseBlocks(start, grown);
    expect(grown.tokens.map(({ raw }) => raw).join("")).toBe(start);
    expect(length - grown.settled.length).toBeLessThan(block.length * 0.65);
  }
  const { tokens } = parseBlocks(text, grown);
  expect(tokens).toEqual(parseBlocks(text).tokens);
  expect(tokens.filter((token) => token.type === type)).toHaveLength(4);
  const html = renderToStaticMarkup(<Markdown text={text} />);
  expect(html.match(/\bn\d+/g)?.join("")).toBe(lines(330, (n) => `n${n}`));
});

test("a growing text keeps its earlier blocks", () => {
  const before = parseBlocks("One\n\nTwo\n\nThree\n\nFo");
  expect(before.settled.length).toBe("One\n\nTwo\n\n".length);
  const after = parseBlocks("One\n\nTwo\n\nThree\n\nFour", before);
  expect(after.tokens.filter((token) => !before.tokens.includes(token))).toMatchObject([
    { raw: "Four" },
  ]);
});

test("nesting too deep to parse is still shown", () => {
  expect(renderToStaticMarkup(<Markdown text={`${">".repeat(20_000)} deep`} />)).toContain("deep");
});

test("only a marker of a cited passage becomes a button", () => {
  const html = renderToStaticMarkup(
    <Citations value={[{ n: 1, source: "a.md", title: "", quote: "" }]}>
      <Markdown text="Yes [1], no [7], both [1, 7], code `x[1]`." />
    </Citations>,
  );
  expect(
    html
      .replace(/<button.*?>/g, "(")
      .replace(/<\/button>/g, ")")
      .replace(/<.*?>/g, ""),
  ).toBe("Yes (1), no [7], both (1)[7], code x[1].");
});
