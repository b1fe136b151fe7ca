// What the fold promises beyond the shared fixtures: purity, stable objects, and filling gaps.

import { Task } from "@a2a-js/sdk";
import { expect, test } from "vitest";
import { notice, part, reply, said, surface, text } from "@/fixture/wire";
import { backfill } from "@/model/snapshot";
import { drawn, task, writes } from "./events";
import { Replay } from "./replay";

const card = surface("card", [text("root", "Hello")], { rows: [{ n: 0 }] });
const items = [said("m1", "Hi"), card, reply("r1", "One")];
const texts = ({ transcript }: Replay) =>
  transcript.map((entry) => entry.text ?? entry.id ?? entry.kind);

function fill(replay: Replay, whole: object) {
  replay.view = { ...replay.view, ...backfill(replay.view, Task.fromJSON(whole)) };
}

test("a snapshot that changes nothing keeps the same entries", () => {
  const replay = new Replay().event({ task: task(items) });
  const { entries } = replay.view;
  expect(replay.event({ task: structuredClone(task(items)) }).view.entries).toBe(entries);
});

test("a token replaces one entry", () => {
  const replay = new Replay().event({ task: task(items) });
  const before = replay.view.entries;
  const after = replay.event(drawn(reply("r1", " more"), true)).view.entries;
  expect(after.map((entry, i) => entry === before[i])).toEqual([true, true, false]);
});

test("later events leave an earlier view as it was", () => {
  const replay = new Replay()
    .event({ task: task(items) })
    .event(writes("card", ["/rows/1", { n: 1 }]));
  const earlier = replay.view;
  const copy = structuredClone(earlier);
  replay
    .event(writes("card", ["/rows/2", { n: 2 }], ["/rows/0/n", 9]))
    .event(drawn(reply("r1", "!"), true));
  expect(earlier).toEqual(copy);
});

test("an entry that was too big for the snapshot is filled in at its place", () => {
  const replay = new Replay().event({ task: task(items, { omit: [card] }) });
  expect(texts(replay)).toEqual(["Hi", "missing", "One"]);
  replay.event(drawn(reply("r1", " more"), true));
  fill(replay, task(items));
  expect(texts(replay)).toEqual(["Hi", "card", "One more"]);
  expect(texts(replay.event({ task: task(items, { omit: [card] }) }))).toEqual([
    "Hi",
    "card",
    "One",
  ]);
});

test("filling in closes the gap after a long absence, and refreshes what is behind it", () => {
  const [missed, latest] = [notice("n1", "Missed"), notice("n2", "Latest")];
  const replay = new Replay()
    .event({ task: task(items) })
    .event({ task: task([latest], { earlier: 4 }) });
  fill(replay, task([items[0], card, reply("r1", "One, finished"), missed, latest]));
  expect(texts(replay)).toEqual(["Hi", "card", "One, finished", "Missed", "Latest"]);
});

test("an old pending confirmation keeps its place among earlier entries", () => {
  const pending = surface("harness-1", [text("root", "Sure?")], { status: "pending" });
  const [older, newer] = [notice("n1", "Older"), notice("n2", "Newer")];
  const replay = new Replay().event({ task: task([pending, older, newer]) });
  replay.event({ task: task([pending, newer], { earlier: 1 }) });
  expect(texts(replay)).toEqual(["harness-1", "Older", "Newer"]);
});

test("with a server that gives no order, entries stay as they were seen", () => {
  const plain = (items) => ({ task: { ...task(items), metadata: {} } });
  const replay = new Replay().event(plain([items[0]])).event(drawn(card));
  expect(texts(replay.event(plain([items[0], notice("n1", "Done"), card])))).toEqual([
    "Hi",
    "card",
    "Done",
  ]);
});

test("an answer that such a server gives as both artifact and message shows once", () => {
  const both = [items[0], notice("n1", "One"), reply("r1", "One")];
  const replay = new Replay().event({ task: { ...task(both), metadata: {} } });
  expect(texts(replay)).toEqual(["Hi", "One"]);
});

test("a server that replays old events to each subscriber leaves a card and its text alone", () => {
  const form = surface(
    "form",
    [part("root", "TextField", { label: "Name", value: { path: "/name" } })],
    { name: "" },
  );
  const empty = { task: { ...task([]), metadata: {} } };
  const field = { surface: "form", component: "root" };
  const replay = new Replay()
    .event(empty)
    .event(drawn(form))
    .event({ message: notice("n1", "Done") });
  replay.input(field, "Ada");
  const { entries } = replay.view;
  expect(replay.event(empty).event(drawn(form)).view.entries).toBe(entries);
  expect(replay.value(field, "value")).toBe("Ada");
});
