// The benchmark's web rows, measured in Chromium and printed as JSON lines.

import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import {
  answer,
  buttonParts,
  part,
  reply,
  said,
  surface,
} from "../../renderers/web/src/fixture/wire";
import { RICH_CATALOG } from "../../renderers/web/src/model/names";
import { buildStockClient } from "../support/build";
import { latch } from "../support/model";
import type { Stub } from "../support/stub";
import { button, composer, expect, many, test, transcript } from "../support/test";

const TOKENS = 200;
const TOKEN_GAP_MS = 20;
const SIZES = { small: 1000, large: 10_000 };
const WORDS =
  "The **shelf** ships in a week.\n\n- Oak, or `walnut`\n- Oiled twice\n\n```js\nconst total = price * count;\n```\n\n".split(
    /(?<= )/,
  );

const print = (row: object) => console.log(JSON.stringify(row));
const rounded = (value: number) => Number(value.toPrecision(3));
const kilobytes = (files: Buffer[]) =>
  rounded(files.reduce((sum, file) => sum + gzipSync(file).length, 0) / 1000);

const history = (entries: number) =>
  many(entries / 2, (i) => [
    said(`m${i}`, `Question ${i}?`),
    ...answer(`r${i}`, `Answer **${i}**, in a line.`),
  ]).flat();

const table = (rows: number) =>
  surface(
    "table",
    [
      part("root", "DataTable", {
        rows: { path: "/rows" },
        columns: [{ key: "name" }, { key: "total", format: "currency" }],
      }),
    ],
    {
      rows: many(rows, (n) => ({ name: `Order ${(n * 7919) % rows}`, total: n })),
    },
    RICH_CATALOG,
  );

/** A list whose rows have four cells. */
const list = (nodes: number) =>
  surface(
    "list",
    [
      part("root", "List", { children: { componentId: "row", path: "/rows" } }),
      part("row", "Row", { children: [..."abcd"] }),
      ...[..."abcd"].map((path) => part(path, "Text", { text: { path } })),
    ],
    {
      rows: many(nodes / 5 - 1, (n) => ({
        a: `Order ${n}`,
        b: n,
        c: "Oak",
        d: "Sent",
      })),
    },
  );

const prose = (tokens: number) => many(tokens, (i) => WORDS[i % WORDS.length]).join("");

async function open(page: Page, stub: Stub, items: Stub["items"]) {
  stub.items = items;
  await page.goto(stub.page);
  await page.locator("[data-message-id]").last().waitFor();
  await sleep(1000);
}

async function stream(page: Page, stub: Stub, artifactId: string, words = WORDS) {
  for (let i = 0; i < TOKENS; i++) {
    stub.draw(reply(artifactId, words[i % words.length]), true);
    await sleep(TOKEN_GAP_MS);
  }
  stub.draw(reply(artifactId, `\n\n${artifactId} ends`), true);
  await lastLine(page, `${artifactId} ends`);
}

/** Waits for the last paragraph alone, since a locator's search of a long page is a long task. */
const lastLine = (page: Page, text: string) =>
  page.waitForFunction(
    (text) => [...document.querySelectorAll("[role=log] p")].at(-1)?.textContent === text,
    text,
    { polling: 100 },
  );

/** The main thread's CPU time during `work`, in milliseconds. */
async function cpuOf(page: Page, work: () => Promise<unknown>) {
  const cdp = await page.context().newCDPSession(page);
  await cdp.send("Performance.enable");
  const read = async () =>
    (await cdp.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime")
      ?.value ?? Number.NaN;
  const before = await read();
  await work();
  return ((await read()) - before) * 1000;
}

/** The longest task on the page's main thread during `work`, in milliseconds. */
async function longestTaskOf(page: Page, work: () => Promise<unknown>) {
  const browser = page.context().browser();
  await browser?.startTracing(page, { categories: ["disabled-by-default-devtools.timeline"] });
  await work();
  const { traceEvents } = JSON.parse(String(await browser?.stopTracing()));
  const threads = new Set(
    traceEvents.filter(({ args }) => args?.name === "CrRendererMain").map(({ tid }) => tid),
  );
  const tasks = traceEvents.filter(({ name, tid }) => name === "RunTask" && threads.has(tid));
  expect(tasks.length).toBeGreaterThan(0);
  return rounded(tasks.reduce((longest, { dur = 0 }) => Math.max(longest, dur), 0) / 1000);
}

async function longest(page: Page, during: string, work: () => Promise<unknown>) {
  const value = await longestTaskOf(page, work);
  print({ row: `Web: longest main-thread task while ${during}`, unit: "ms", value });
}

async function growth(row: string, measure: (size: number) => Promise<number>) {
  const at = async (size: number) => ({ size, value: rounded(await measure(size)) });
  print({ row, unit: "ms", small: await at(SIZES.small), large: await at(SIZES.large) });
}

test("download", async ({ page, stub }, info) => {
  const scripts: Promise<Buffer>[] = [];
  page.on(
    "response",
    (response) => response.url().endsWith(".js") && scripts.push(response.body()),
  );
  stub.items = [surface("s", buttonParts("root", "Go", { name: "go" }))];
  await page.goto(stub.page);
  await button(page, "Go").click();
  await expect.poll(() => stub.sent("action")).toHaveLength(1);
  const assets = `${await buildStockClient(info.outputPath("stock"))}/assets`;
  const bare = readdirSync(assets)
    .filter((name) => name.endsWith(".js"))
    .map((name) => readFileSync(`${assets}/${name}`));
  print({
    row: "Web: gzipped JavaScript until the first card is usable",
    unit: "kB",
    value: kilobytes(await Promise.all(scripts)),
    peer: { name: "React, @a2ui/react and @a2a-js/sdk alone", value: kilobytes(bare) },
  });
});

// Each of these starts with nothing cached or compiled.
test("loading", async ({ page, stub }) => {
  await longest(page, "loading the page", async () => {
    await page.goto(`${stub.url}/ui/`);
    await sleep(1000);
  });
  await expect(page.getByText("Ask Stub")).toBeVisible();
});

for (const [what, items] of Object.entries({
  "a task of 1,000 turns": () => history(2000),
  "a reply of 20,000 tokens": () => [reply("long", prose(20_000))],
  "a card of 50,000 nodes": () => [list(50_000)],
})) {
  test(`opening ${what}`, async ({ page, stub }) => {
    stub.items = [...items(), reply("last", "The end")];
    await longest(page, `opening ${what}`, async () => {
      await page.goto(stub.page);
      await lastLine(page, "The end");
      await sleep(1000);
    });
    await expect(page.locator("[data-view=placeholder]")).toHaveCount(0);
  });
}

test("a large result", async ({ page, harness, model }) => {
  const row = (n: number) => many(24, (i) => [`field ${i}`, `Order ${n} of the shop, no. ${i}`]);
  const path = harness.path("files/orders.json");
  model.willCall("files__read_text_file", { path });
  // The stream stays open, since at its end the browser's inspector decodes all of it for Playwright.
  const { opened, open: finish } = latch();
  model.willCall("show", { view: "table", source: "r1" }).willSay("The end", opened);
  await harness.start({ tools: true });
  harness.write(
    "files/orders.json",
    JSON.stringify(many(10_000, (n) => Object.fromEntries(row(n)))),
  );
  await page.goto(harness.page);
  await composer(page).fill("Show the orders.");
  await longest(page, "a tool result of 10 MB arrives as a table", async () => {
    await page.keyboard.press("Enter");
    await lastLine(page, "The end");
  });
  finish();
  await expect(transcript(page)).toContainText(/1–10 of \d,\d{3}/);
});

test("a frame, by the length of the reply", async ({ page, stub }) => {
  stub.state = "WORKING";
  const row = ["| Oak ", "shelf | **12** ", "| Sent |\n"];
  await growth("Web: a streaming frame, by rows of its Markdown table", async (size) => {
    const text = `| Item | Count | State |\n|---|---|---|\n${row.join("").repeat(size)}`;
    await open(page, stub, [reply("table", text)]);
    await page.waitForFunction(
      (rows) => document.querySelectorAll("tbody tr").length === rows,
      size,
      { polling: 100 },
    );
    return (await cpuOf(page, () => stream(page, stub, "table", row))) / TOKENS;
  });
});

test("a frame, by entries", async ({ page, stub }) => {
  stub.state = "WORKING";
  await growth("Web: a streaming frame, by transcript entries", async (size) => {
    await open(page, stub, history(size));
    await stream(page, stub, "warm-up");
    return (await cpuOf(page, () => stream(page, stub, "measured"))) / TOKENS;
  });
});

test("a frame, by rows", async ({ page, stub }) => {
  const turns = 90;
  await growth("Web: a frame that turns a table's page, by rows", async (size) => {
    await open(page, stub, [table(size)]);
    const turn = () =>
      button(page, "Next page").evaluate(async (next: HTMLElement, turns) => {
        for (let i = 0; i < turns; i++) {
          next.click();
          await new Promise(requestAnimationFrame);
        }
      }, turns);
    return (await cpuOf(page, turn)) / turns;
  });
  const sort = async () => {
    await button(page, "name").click();
    await sleep(200);
  };
  await longest(page, "sorting 10,000 rows", sort);
});

test("feel", async ({ page, stub }) => {
  stub.state = "WORKING";
  await open(page, stub, [...history(SIZES.large), table(SIZES.large)]);
  const tops = () =>
    page
      .locator("[data-message-id]")
      .evaluateAll((rows) => rows.map((row: HTMLElement) => row.offsetTop));
  const before = await tops();
  await longest(page, "streaming", () => stream(page, stub, "measured"));
  const after = await tops();
  print({
    row: "Web: earlier rows that streaming moves",
    unit: "rows",
    value: before.filter((top, i) => top !== after[i]).length,
  });

  stub.become("INPUT_REQUIRED");
  // The caret's blinking is the browser's work, not the page's.
  await page.getByRole("heading", { level: 1 }).click();
  await sleep(2000);
  print({
    row: "Web: main-thread CPU when idle",
    unit: "ms/s",
    value: rounded((await cpuOf(page, () => sleep(5000))) / 5),
  });
});
