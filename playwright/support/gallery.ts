// Every component on a page: the 43 official examples, and the rich catalog.

import { readdirSync, readFileSync } from "node:fs";
import { type Item, part, surface } from "../../renderers/web/src/fixture/wire";
import { A2UI, RICH_CATALOG } from "../../renderers/web/src/model/names";
import { ROOT } from "./build";

const FOLDER = `${ROOT}node_modules/@a2ui/web_core/src/v0_9/schemas/catalogs/basic/examples`;

/** Several examples use one surface id, so each is renamed after its file. */
export const EXAMPLES: Item[] = readdirSync(FOLDER).map((file) => {
  const name = file.replace(".json", "");
  const { messages } = JSON.parse(readFileSync(`${FOLDER}/${file}`, "utf8"), (key, value) =>
    key === "surfaceId" ? name : value,
  );
  return { artifactId: `ui-${name}`, name: "a2ui", parts: [{ mediaType: A2UI, data: messages }] };
});

const chart = (kind: string, x: string, keys: string[]) =>
  part(kind, "ChartView", {
    kind,
    title: `A ${kind} chart`,
    data: { path: "/sales" },
    x,
    series: keys.map((key) => ({ key })),
    format: "currency",
  });

const RICH_PARTS = [
  part("display", "Typography", { text: "Quarterly review", variant: "display" }),
  part("quote", "Typography", {
    text: "Drawn *literally*,\nwith its line breaks.",
    variant: "quote",
    tone: "muted",
  }),
  part("citation", "CitationCard", {
    n: 2,
    source: "reports/q2.pdf",
    title: "Summary",
    quote: "Sales rose in every region.",
  }),
  part("code", "CodeBlock", {
    title: "total.rs",
    language: "rust",
    code: 'fn main() {\n    println!("{}", 6 * 7);\n}',
  }),
  chart("line", "month", ["online", "stores"]),
  chart("pie", "month", ["online"]),
  chart("scatter", "visits", ["online"]),
  chart("bar", "month", ["change"]),
];

export const RICH = surface(
  "rich",
  [part("root", "Column", { children: RICH_PARTS.map(({ id }) => id) }), ...RICH_PARTS],
  {
    sales: ["January", "February", "March", "April", "May", "June"].map((month, i) => ({
      month,
      visits: 1200 + i * 310,
      online: [18_200, 21_400, 19_800, 26_100, 30_500, 34_900][i],
      stores: [25_100, 23_900, null, 24_400, 22_800, 23_600][i],
      change: [400, 3200, -1600, 6300, 4400, -900][i],
    })),
  },
  RICH_CATALOG,
);
