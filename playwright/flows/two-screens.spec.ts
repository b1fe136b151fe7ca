// A browser and the real TUI on one task.

import { button, expect, say, taskOf, test, transcript } from "../support/test";

test("each sees the other's message, confirmation, completion and cancellation", async ({
  page,
  harness,
  model,
  terminal,
}) => {
  await harness.start({ tools: true });
  const state = page.getByRole("status");
  const propose = (name: string) =>
    model.willCall("files__write_file", { path: harness.path(`files/${name}`), content: name });
  async function openTaskOnBoth() {
    await page.goto(harness.page);
    await say(page, "Good morning.");
    await expect(state).toContainText("Awaiting next message");
    await terminal.open(await taskOf(page));
  }

  await openTaskOnBoth();
  propose("first").willSay("The first is saved.");
  await terminal.say("Typed in the terminal");
  await expect(transcript(page)).toContainText("Typed in the terminal");
  await button(page, "Confirm").click();
  await terminal.shows("Committed");
  await terminal.shows("The first is saved.");

  propose("second").willSay("The second is saved.");
  await say(page, "Typed in the browser");
  await terminal.shows("Typed in the browser");
  await terminal.click("Confirm", "Dismiss");
  await expect(page.getByRole("region", { name: "Confirmation" })).toHaveText([
    /Committed/,
    /Committed/,
  ]);
  await expect(transcript(page)).toContainText("The second is saved.");
  expect([harness.read("files/first"), harness.read("files/second")]).toEqual(["first", "second"]);

  await button(page, "Complete").click();
  await terminal.shows("COMPLETED");

  await openTaskOnBoth();
  await button(page, "Cancel task").click();
  await terminal.shows("CANCELED");

  await openTaskOnBoth();
  terminal.press("C-d");
  await expect(state).toHaveText("Completed");

  await openTaskOnBoth();
  terminal.press("C-c");
  await expect(state).toHaveText("Canceled");
});
