// Sorting, formatting and charting of rows.

import { expect, test } from "vitest";
import { chartOf, summaryOf } from "@/cards/rich/chart-data";
import { decimalsOf, writerOf } from "@/cards/rich/format";
import { sortedPlaces } from "@/cards/rich/rows";

test("numbers sort by size and text naturally, with empty cells last and ties in order", () => {
  const rows = [10, "item 10", null, 9, "Item 2", 9].map((v) => ({ v }));
  expect(sortedPlaces(rows, { key: "v", direction: "ascending" })).toEqual([3, 5, 0, 4, 1, 2]);
  expect(sortedPlaces(rows, { key: "v", direction: "descending" })).toEqual([1, 4, 0, 3, 5, 2]);
});

test("numbers that are held as text sort as numbers", () => {
  const rows = ["1.5", "1.25", "-3", -10, "2"].map((v) => ({ v }));
  expect(sortedPlaces(rows, { key: "v", direction: "ascending" })).toEqual([3, 2, 1, 0, 4]);
});

test.each([
  [1234.5678, "number", "1,234.568"],
  [0.2567, "percent", "25.7%"],
  [12.5, "currency", "$12.50"],
  ["2031-05-17", "datetime", "May 17, 2031"],
  ["soon", "date", "soon"],
  ["12", "currency", "12"],
  [null, "number", ""],
  [{ a: 1 }, undefined, '{"a":1}'],
] as const)("%j as %s is %j", (value, format, written) => {
  expect(writerOf({ format })(value)).toBe(written);
});

test.each([
  [[1200, "n/a", null], 0],
  [[12.5, 12.75, 3], 2],
  [[0.1 + 0.2, 1e21], 1],
  [[1 / 3], 3],
])("%j line up at %i decimals", (values, decimals) => {
  expect(decimalsOf(values)).toBe(decimals);
});

test("a chart leaves out what is not a number, and says what it shows", () => {
  const rows = [{ m: "Jan", v: 3 }, { m: "Feb", v: "n/a" }, null, { m: "Mar", v: -1 }];
  const chart = chartOf(rows, { kind: "bar", x: "m", series: [{ key: "v", label: "Sales" }] });
  expect(summaryOf(chart)).toBe(
    "A bar chart by m, of 2 points. Sales ranges from -1 (Mar) to 3 (Jan).",
  );
});

test("a pie gathers its smallest slices and keeps the total", () => {
  const rows = Array.from({ length: 10 }, (_, i) => ({ name: `n${i}`, v: i + 1 }));
  const { points } = chartOf(rows, { kind: "pie", x: "name", series: [{ key: "v" }] });
  expect(points.map(({ values }) => values[0])).toEqual([10, 9, 8, 7, 6, 5, 4, 6]);
  expect(points.at(-1)?.label).toBe("3 others");
});
