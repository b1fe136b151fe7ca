// Conversations with the real binary.

import { buttonParts, part, surface, text } from "../../renderers/web/src/fixture/wire";
import { latch } from "../support/model";
import { button, expect, expectAccessible, many, say, test, transcript } from "../support/test";

const BOOKING = surface(
  "booking",
  [
    part("root", "Column", { children: ["title", "guest", "book"] }),
    text("title", "Window table"),
    part("guest", "TextField", { label: "Guest name", value: { path: "/guest" } }),
    ...buttonParts("book", "Reserve", { name: "reserve", context: { guest: { path: "/guest" } } }),
  ],
  { guest: "Imogen" },
).parts[0].data;

test("the embedded page streams a reply, lists the task, and completes it", async ({
  page,
  harness,
  model,
}) => {
  const rest = latch();
  model.willSay("It left the depot ", rest.opened, "this morning.");
  await harness.start({ ui: null });
  const response = await page.goto(harness.page);
  expect(response?.headers()["content-security-policy"]).toContain("frame-ancestors 'none'");
  await say(page, "Where is my order?");
  await expect(transcript(page)).toContainText("It left the depot");
  await expect(page.getByRole("status")).toHaveText("Working");
  rest.open();
  await expect(page.getByRole("status")).toContainText("Awaiting next message");
  await expect(transcript(page)).toHaveText("Where is my order?It left the depot this morning.");

  await button(page, "Complete").click();
  await expect(page.getByRole("navigation")).toContainText(/Where is my order\?\s*Completed/);
  await page.reload();
  await expect(transcript(page)).toContainText("this morning.");
  await expect(button(page, "Cancel task")).toBeDisabled();
});

test("a card appears while it is written, and its button resumes the task", async ({
  page,
  harness,
  model,
}) => {
  const rest = latch();
  model
    .willCall("emit_ui", { messages: BOOKING }, { before: '{"id":"guest"', until: rest.opened })
    .willSay("Fill it in.")
    .willSay("See you at eight.");
  await harness.start();
  await page.goto(harness.page);
  await say(page, "A table, please.");
  await expect(transcript(page)).toContainText("Window table");
  await expect(button(page, "Reserve")).toHaveCount(0);
  rest.open();
  await page.getByText("Fill it in.").waitFor();
  await page.getByLabel("Guest name").fill("Tobias");
  await button(page, "Reserve").click();
  await expect(transcript(page)).toContainText("alice pressed ReserveSee you at eight.");
  expect(model.prompts.at(-1)).toMatch(/reserve on surface booking from book.*Tobias/);
});

test("after kill -9 in mid-reply the page catches up, with what was typed into a card", async ({
  page,
  harness,
  model,
}) => {
  model
    .willCall("emit_ui", { messages: BOOKING })
    .willSay("Half an ans", latch().opened)
    .willSay("The whole answer.");
  await harness.start();
  await page.goto(harness.page);
  await say(page, "A table, please.");
  await page.getByText("Half an ans").waitFor();
  await page.getByLabel("Guest name").fill("Tobias");
  await harness.stop("SIGKILL");
  await expect(page.getByRole("alert")).toContainText("Reconnecting");
  await harness.resume();
  await expect(transcript(page)).toContainText("The whole answer.");
  await expect(transcript(page)).not.toContainText("Half an ans");
  await expect(page.getByLabel("Guest name")).toHaveValue("Tobias");
});

test("a marker opens the passage that was retrieved, and an invented one stays text", async ({
  page,
  harness,
  model,
}) => {
  model
    .willCall("search_knowledge", { query: "damaged shelf" })
    .willSay("We replace it [1], gladly [9].");
  await harness.start();
  await page.goto(harness.page);
  await say(page, "My shelf is damaged.");
  await page.getByRole("button", { name: /^Source 1/ }).click();
  await expect(page.getByRole("figure")).toContainText(/returns\.md.*replaced within 30 days/s);
  await expect(transcript(page)).toContainText("gladly [9].");
  await page.reload();
  await expect(transcript(page)).toContainText(/search_knowledge.*We replace it/);
  await page.getByRole("tab", { name: "Trace" }).click();
  await expect(page.getByRole("tabpanel").getByRole("listitem")).toHaveText([
    /^Round 1/,
    /^search_knowledge/,
    /^Round 2/,
  ]);
});

test("a table of 10,000 rows arrives whole, sorts, and survives a reload", async ({
  page,
  harness,
  model,
}) => {
  const rows = many(10_000, (n) => ({ name: `Order ${n}`, total: (n * 7919) % 10_007 }));
  model.willCall("show", { view: "table", data: rows }).willSay("There they are.");
  await harness.start();
  await page.goto(harness.page);
  await say(page, "Show the orders.");
  await page.getByText("There they are.").waitFor();
  await page.reload();
  await expect(transcript(page)).toContainText("of 10,000");
  await page.getByRole("button", { name: /^total$/i }).dblclick();
  const largest = rows.reduce((a, b) => (a.total > b.total ? a : b));
  await expect(page.getByRole("cell").first()).toHaveText(largest.name);
});

test("a plan and a sub-task show as they change, and the sub-task opens in place", async ({
  page,
  harness,
  model,
}) => {
  model
    .willCall("create_plan", { steps: [{ name: "Ask billing", description: "About the invoice" }] })
    .willCall("spawn_subtask", { name: "Billing", goal: "Check the invoice" });
  await harness.start();
  await page.goto(harness.page);
  await say(page, "Is my invoice right?");
  const row = page.getByRole("tabpanel").getByRole("link");
  await expect(row).toHaveText("BillingCheck the invoiceCompleted");
  await row.click();
  await page.getByRole("link", { name: "← Parent" }).click();
  await page.getByRole("tab", { name: "Plan" }).click();
  await expect(page.getByRole("tabpanel")).toContainText("Ask billing");
});

test("an edited write runs once, and its card is settled in every tab", async ({
  page,
  context,
  harness,
  model,
}) => {
  model
    .willCall("files__write_file", { path: harness.path("files/note.txt"), content: "Draft" })
    .willSay("Saved.");
  await harness.start({ tools: true });
  await page.goto(harness.page);
  await say(page, "Write a note.");
  await page.getByLabel("content").fill("Edited");
  await expectAccessible(page);
  const other = await context.newPage();
  await other.goto(page.url());
  await other.getByLabel("content").fill("Never sent");

  await button(page, "Confirm").click();
  for (const tab of [page, other]) {
    const card = tab.getByRole("region", { name: "Confirmation" });
    await expect(card).toContainText(/Edited.*Committed/s);
    await expect(card.getByRole("button")).toHaveCount(0);
  }
  expect(harness.read("files/note.txt")).toBe("Edited");
});
