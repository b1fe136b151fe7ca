// What reaches the official processor, and what is kept from it.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ICONS } from "@/cards/basic/icon";
import { CATALOGS } from "@/cards/catalog";
import { SurfaceHost } from "@/cards/host";
import { paged } from "@/cards/paged";
import { measure, type Tree } from "@/cards/tree";
import { part, surface, text } from "@/fixture/wire";
import { drawn, writes } from "./events";
import { Replay } from "./replay";

const column = (id: string, children: unknown) => part(id, "Column", { children });
const chain = (length: number, children: (next: string) => unknown) => [
  ...Array.from({ length }, (_, i) => column(i ? `c${i}` : "root", children(`c${i + 1}`))),
  text(`c${length}`, "Leaf"),
];
const draw = (...args: Parameters<typeof surface>) => new Replay().event(drawn(surface(...args)));
const ROOT = { surface: "s", component: "root" };
const schema = (path: string) =>
  JSON.parse(readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8"));

test.each([
  ["a cycle", [column("root", ["root"])], "contains itself"],
  ["too deep a tree", chain(64, (next) => [next]), "more than 64 deep"],
  ["doubled children", chain(16, (next) => [next, next]), "50,000 nodes"],
  ["nested templates", chain(3, (componentId) => ({ componentId, path: "/list" })), "50,000 nodes"],
  [
    "too many components",
    Array.from({ length: 5001 }, (_, i) => text(`t${i}`, "")),
    "5,000 components",
  ],
])("%s is refused and reported", (_name, components, why) => {
  const replay = draw("s", components, { list: Array(40).fill(0) });
  expect(replay.refusals).toEqual([expect.stringContaining(why)]);
  expect(replay.errors).toMatchObject([{ code: "SURFACE_REFUSED", surfaceId: "s" }]);
});

test("a tree at the limit of depth is drawn", () => {
  expect(
    draw(
      "s",
      chain(63, (next) => [next]),
    ).refusals,
  ).toEqual([]);
});

test("a surface that is given in slices shows only once it is whole", () => {
  const lines = Array.from({ length: 100 }, (_, i) => text(`t${i}`, "Line"));
  const [entry] = draw("s", [
    column(
      "root",
      lines.map(({ id }) => id),
    ),
    ...lines,
  ]).view.entries;
  const host = new SurfaceHost(entry.surface, {
    isConfirmation: false,
    onAction() {},
    onError() {},
  });
  let slices = 0;
  do {
    expect(host.model?.componentsModel.get("root")?.type).not.toBe("Column");
    host.sync(entry.surface, 0);
    slices++;
  } while (host.isBehind);
  expect(slices).toBeGreaterThan(1);
  expect([...host.model.componentsModel.entries].map(([, { type }]) => type).sort()).toEqual([
    "Column",
    ...lines.map(() => "Text"),
  ]);
});

test("a card cannot name the page's own components, whose children no limit counts", () => {
  const replay = draw("s", [paged(column("root", ["root"]), 1)]);
  expect(replay.errors).toMatchObject([{ code: "UNKNOWN_COMPONENT" }]);
});

test("a forbidden data path is dropped, and the rest of its batch goes on", () => {
  const replay = draw("s", [part("root", "Text", { text: { path: "/name" } })]);
  replay.event(writes("s", ["/__proto__/polluted", true], ["/name", "Ada"]));
  expect(replay.value(ROOT, "text")).toBe("Ada");
  expect(replay.errors).toMatchObject([{ code: "MESSAGE_DROPPED" }]);
  expect({}).not.toHaveProperty("polluted");
});

test("rows that arrive one by one all reach the table, and what was typed in it stays", () => {
  const field = part("field", "TextField", { label: "Note", value: { path: "/rows/0/note" } });
  const replay = draw("s", [part("root", "Text", { text: { path: "/rows" } }), field], {
    rows: [{}],
  });
  replay.input({ ...ROOT, component: "field" }, "Typed");
  const rows = Array.from({ length: 2000 }, (_, n) => ({ n: n + 1 }));
  replay.event(writes("s", ...rows.map((row): [string, unknown] => [`/rows/${row.n}`, row])));
  expect(replay.value(ROOT, "text")).toEqual([{ note: "Typed" }, ...rows]);
});

test.each([5, 40])("a list that is refilled twice in a frame drops its first %i rows", (length) => {
  const replay = draw("s", [part("root", "Text", { text: { path: "/rows" } })], { rows: [] });
  const rows = Array.from({ length }, (_, n): [string, unknown] => [`/rows/${n}`, n]);
  replay.event(writes("s", ["/rows", []], ...rows, ["/rows", []], ["/rows/0", "only"]));
  expect(replay.value(ROOT, "text")).toStrictEqual(["only"]);
});

test("pages of a few large items grow again once the items are small", () => {
  const each = (componentId: string, path: string) => ({ componentId, path });
  const parts = [column("root", each("group", "/groups")), column("group", each("t", "items"))];
  const components = new Map([...parts, text("t", "Item")].map((item) => [item.id, item]));
  const sized = (groups: number, items: number, before: Tree) => {
    const data = { groups: Array(groups).fill({ items: Array(items).fill(0) }) };
    return measure({ components, data }, CATALOGS[0], before);
  };
  const few = sized(4, 200, { pageSizes: new Map(), lengths: new Map() });
  expect([few, sized(400, 1, few)].map((tree) => tree.pageSizes.get("root"))).toEqual([1, 100]);
});

test("typing changes the processor's copy of the data, and never the folded surface", () => {
  const field = part("root", "TextField", { label: "Name", value: { path: "/rows/0/to/name" } });
  const replay = draw("s", [field], { rows: [{ to: { name: "Ada" } }] });
  replay.input(ROOT, "Typed");
  expect(replay.value(ROOT, "value")).toBe("Typed");
  expect(replay.view.entries[0].surface.data).toEqual({ rows: [{ to: { name: "Ada" } }] });
});

test("a template that names itself comes to an end", () => {
  const again = "$" + "{formatString(value: $" + "{/self})}";
  const call = { call: "formatString", args: { value: { path: "/self" } } };
  const replay = draw("s", [part("root", "Text", { text: call })], { self: `a${again}${again}` });
  expect(replay.value(ROOT, "text")).toBe("a".repeat(100));
});

test("a settled confirmation shows what ran, and not what was typed here", () => {
  const field = [part("root", "TextField", { label: "Title", value: { path: "/title" } })];
  const place = { surface: "harness-1", component: "root" };
  const replay = draw("harness-1", field, { status: "pending", title: "Stored" });
  replay.input(place, "Typed");
  replay.event(writes("harness-1", ["/status", "committed"]));
  expect(replay.value(place, "value")).toBe("Stored");
});

test("the views cover the rich catalog's schema, property by property", () => {
  const { catalogId, components } = schema("schemas/catalogs/rich.json");
  const views = CATALOGS.find(({ id }) => id === catalogId)?.components;
  for (const [name, { allOf }] of Object.entries(components)) {
    const declared = Object.keys(allOf?.at(-1).properties ?? {}).filter(
      (key) => key !== "component",
    );
    expect(Object.keys(views?.get(name)?.schema.shape), name).toEqual(
      expect.arrayContaining(declared),
    );
  }
});

test("every icon of the basic catalog has a drawing", () => {
  const names = CATALOGS[0].components.get("Icon")?.schema.shape.name.options[0].options;
  expect(names).toHaveLength(59);
  expect(names.filter((name: string) => !ICONS.get(name))).toEqual([]);
});
