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
