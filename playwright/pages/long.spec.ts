// What is too long to draw at once is all still there, and still works.

import {
  buttonParts,
  notice,
  part,
  reply,
  said,
  surface,
  text,
} from "../../renderers/web/src/fixture/wire";
import { A2UI, RICH_CATALOG } from "../../renderers/web/src/model/names";
import { button, expect, expectAccessible, many, test, transcript } from "../support/test";

const guests = (id: string, count: number) =>
  surface(
    id,
    [
      part("root", "Column", { children: ["list", "go"] }),
      part("list", "List", { children: { componentId: "row", path: "/guests" } }),
      part("row", "Row", { children: ["name", "note"] }),
      part("name", "Text", { text: { path: "name" } }),
      part("note", "TextField", { label: { path: "name" }, value: { path: "note" } }),
      ...buttonParts("go", "Go", { name: "go", context: { guests: { path: "/guests" } } }),
    ],
    { status: "pending", guests: many(count, (n) => ({ name: `Guest ${n}` })) },
  );

test("a list that grows long gets pages, and an action carries what was typed on each", async ({
  page,
  stub,
}) => {
  stub.items = [guests("s", 3)];
  await page.goto(stub.page);
  await page.getByLabel("Guest 2").waitFor();
  stub.draw(guests("s", 10_000));
  await expect(transcript(page)).toContainText("1–50 of 10,000");
  await page.getByLabel("Guest 49").fill("Vegan");
  await button(page, "Last page").click();
  await expect(page.getByLabel("Guest 9950")).toBeInViewport();
  await page.getByLabel("Guest 9999").fill("Late");
  await expectAccessible(page);
  await button(page, "Go").click();
  await expect.poll(() => stub.sent("action")).toHaveLength(1);
  const sent = stub.sent("action")[0].context.guests;
  expect(sent).toHaveLength(10_000);
  expect(sent.filter(({ note }) => note)).toEqual([
    { name: "Guest 49", note: "Vegan" },
    { name: "Guest 9999", note: "Late" },
  ]);

  stub.draw(guests("s", 420));
  await expect(transcript(page)).toContainText("401–420 of 420");
  stub.draw(guests("s", 2));
  await expect(transcript(page).getByRole("listitem")).toHaveText([/Guest 0/, /Guest 1/]);
  expect(stub.sent("error")).toEqual([]);
});

test("a list that grows into pages keeps what was on show, and the typing goes on", async ({
  page,
  stub,
}) => {
  stub.state = "WORKING";
  const grow = (count: number) => {
    const writes = many(count - 160, (n) => ({
      version: "v0.9",
      updateDataModel: { surfaceId: "s", path: `/guests/${160 + n}`, value: { name: "New" } },
    }));
    stub.draw({ artifactId: "ui-s", parts: [{ mediaType: A2UI, data: writes }] }, true);
  };
  stub.items = [guests("s", 160)];
  await page.goto(stub.page);
  const field = page.getByLabel("Guest 120");
  await expect(button(page, "Go")).toBeInViewport();
  await field.click();
  await page.keyboard.type("Veg");
  const before = await field.boundingBox();
  grow(200);
  await expect(transcript(page)).toContainText("1–160 of 200");
  await page.keyboard.type("an");
  await expect(field).toHaveValue("Vegan");
  expect(await field.boundingBox()).toEqual(before);

  await button(page, "Next page").click();
  grow(400);
  await expect(transcript(page)).toContainText("161–320 of 400");
});

test("thousands of components arrive whole, and each nested list turns by itself", async ({
  page,
  stub,
}) => {
  const lines = many(4900, (n) => text(`t${n}`, `Line ${n}`));
  stub.items = [
    surface("flat", [part("root", "Column", { children: lines.map(({ id }) => id) }), ...lines]),
    surface(
      "nested",
      [
        part("root", "Column", { children: { componentId: "group", path: "/groups" } }),
        part("group", "List", { children: { componentId: "item", path: "items" } }),
        part("item", "Text", { text: { path: "name" } }),
      ],
      { groups: ["a", "b"].map((group) => ({ items: many(600, (n) => ({ name: group + n })) })) },
    ),
  ];
  await page.goto(stub.page);
  await button(page.locator("[data-surface=flat]"), "Last page").click();
  await page.getByText("Line 4899").waitFor();
  const nested = page.locator("[data-surface=nested]");
  await button(nested, "Next page").last().click();
  await expect(nested).toContainText(/^a0.*a1991–200 of 600b200.*b399201–400 of 600$/);
  expect(stub.sent("error")).toEqual([]);
});

test("a confirmation has no pages", async ({ page, stub }) => {
  stub.items = [guests("harness-1", 200)];
  await page.goto(stub.page);
  await expect(transcript(page).getByRole("listitem")).toHaveCount(200);
});

test("a picker with many options opens at its choice, and filters them all", async ({
  page,
  stub,
}) => {
  const options = many(2000, (n) => ({ label: `Zone ${n}`, value: `z${n}` }));
  const picker = { label: "Zone", options, filterable: true, value: { path: "/zone" } };
  stub.items = [surface("s", [part("root", "ChoicePicker", picker)], { zone: ["z777"] })];
  await page.goto(stub.page);
  const chosen = page.getByRole("radio", { checked: true });
  await expect(chosen).toHaveAccessibleName("Zone 777");
  await page.getByLabel("Filter Zone").fill("1999");
  await page.getByRole("radio").check();
  await expect(chosen).toHaveAccessibleName("Zone 1999");
  await page.getByLabel("Filter Zone").clear();
  await expect(chosen).toHaveAccessibleName("Zone 1999");

  await button(page, "First page").press("Enter");
  await expect(page.getByRole("radio", { name: "Zone 0", exact: true })).toBeInViewport();
  await expect(page.getByRole("radiogroup")).toBeFocused();
});

test("a column of numbers lines up its decimals", async ({ page, stub }) => {
  const columns = ["price", "count"].map((key) => ({ key, format: "number" }));
  const rows = [12.5, 12.75, 3].map((price) => ({ price, count: 1000 }));
  const table = part("root", "DataTable", { rows: { path: "/rows" }, columns });
  stub.items = [surface("s", [table], { rows }, RICH_CATALOG)];
  await page.goto(stub.page);
  await expect(page.getByRole("cell")).toHaveText(
    ["12.50", "12.75", "3.00"].flatMap((price) => [price, "1,000"]),
  );
});

test("a table's long page turns to its start, and leaves no cell open", async ({ page, stub }) => {
  const rows = many(100, (n) => ({ note: `Note ${n} ${"of words ".repeat(40)}` }));
  const table = { rows: { path: "/rows" }, columns: [{ key: "note" }], pageSize: 50 };
  stub.items = [surface("s", [part("root", "DataTable", table)], { rows }, RICH_CATALOG)];
  await page.goto(stub.page);
  await button(page, "Show all").last().click();
  await button(page, "Next page").click();
  await expect(page.getByText("Note 50 ")).toBeInViewport();
  await expect(button(page, "Show all")).toHaveCount(50);
});

test("a long reply is spaced as a short one is", async ({ page, stub }) => {
  const blocks = ["# Title", "### Part", "---", "> Quote", "- Item", "Words"];
  const cut = (length: number) =>
    blocks.map((block) => `${"i".repeat(length)}\n\n${block}\n\n`).join("") +
    many(101, () => "- Item").join("\n");
  await page.setViewportSize({ width: 1280, height: 12_000 });
  async function gapsOf(length: number) {
    stub.items = [reply("r", cut(length))];
    await page.goto(stub.page);
    await expect(transcript(page).getByRole("listitem")).toHaveCount(102);
    await expect(page.getByText("Title")).toBeInViewport();
    return page.locator(".piece :is(p, h3, h5, hr, li)").evaluateAll((all) => {
      const boxes = all.map((block) => block.getBoundingClientRect());
      return boxes.slice(1).map(({ top }, i) => Math.round(top - boxes[i].bottom));
    });
  }
  const short = await gapsOf(1);
  expect(short.at(-1)).toBe(short.at(-2));
  // At these lengths a piece ends after each block, and before it.
  for (const length of [5879, 6000]) expect(await gapsOf(length)).toEqual(short);
});

test("long text and code are selected exactly, and a long reply opens at its end", async ({
  page,
  stub,
}) => {
  const lines = many(2000, (n) => `const line${n} = "of code";`).join("\n");
  const steps = many(250, (n) => `1. Step ${n}, which takes a good few words to describe`);
  stub.items = [
    said("m1", lines),
    notice("m2", `\`\`\`js\n${lines}\n\`\`\``),
    reply("r1", steps.join("\n")),
  ];
  await page.goto(stub.page);
  await expect(page.getByText("Step 249")).toBeInViewport();
  await expect(page.locator("ol").last()).toHaveAttribute("start", "201");
  await page.locator(".hljs-keyword").first().waitFor();
  for (const block of [page.locator("[data-slot=bubble]").first(), page.locator("pre")]) {
    await block.selectText();
    expect((await page.evaluate(() => String(getSelection()))).trimEnd()).toBe(lines);
  }
});

test("scrolling up while the page scrolls by itself offers the way back", async ({
  page,
  stub,
}) => {
  stub.state = "WORKING";
  stub.items = [reply("r1", many(80, (n) => `Paragraph ${n}.`).join("\n\n"))];
  await page.goto(stub.page);
  await expect(page.getByText("Paragraph 79.")).toBeInViewport();
  // As a scrollbar does, this moves the view with no wheel, touch or key.
  await page.getByRole("region", { name: "Conversation" }).evaluate((view) => {
    const scrollUp = () =>
      view.textContent?.includes("More.") &&
      view.scrollHeight - view.scrollTop - view.clientHeight < 1 &&
      view.hasAttribute("data-autoscrolling")
        ? view.scrollTo(0, 0)
        : requestAnimationFrame(scrollUp);
    scrollUp();
  });
  stub.draw(reply("r1", "\n\nMore."), true);
  await expect(button(page, "Scroll to the end")).toBeVisible();
  stub.draw(reply("r1", "\n\nThe last."), true);
  await page.getByText("The last.").waitFor();
  await expect(page.getByText("Paragraph 0.")).toBeInViewport();
  await button(page, "Scroll to the end").click();
  await expect(page.getByText("The last.")).toBeInViewport();
});

test("the task list reads again only as far as something has changed", async ({ page, stub }) => {
  const task = (id: string) => ({ id, status: { state: "TASK_STATE_COMPLETED" } });
  const tasks = many(100, (n) => task(`task-${n}`));
  const asked: string[] = [];
  stub.intercept = ({ body: { id, method, params } }, response) => {
    if (method !== "ListTasks") return false;
    asked.push(params.pageToken ?? "");
    const from = tasks.findIndex(({ id }) => id === params.pageToken) + 1;
    const found = tasks.slice(from, from + params.pageSize);
    const nextPageToken = from + found.length < tasks.length ? found.at(-1)?.id : "";
    return response.json({ jsonrpc: "2.0", id, result: { tasks: found, nextPageToken } });
  };
  await page.goto(`${stub.url}/ui/`);
  const rows = page.getByRole("navigation").getByRole("listitem");
  for (const count of [60, 90, 100]) {
    await button(page, "Show more").click();
    await expect(rows).toHaveCount(count);
  }
  asked.length = 0;
  tasks.unshift(task("new"), ...tasks.splice(70, 1));
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await expect(rows).toHaveText(tasks.map(({ id }) => `${id}Completed`));
  expect(asked).toEqual([""]);
});
