// The page against the real binary's identity modes and limits.

import { button, composer, expect, say, test, transcript } from "../support/test";

test("token mode asks for a token, refuses a wrong one, and keeps a right one over a reload", async ({
  page,
  harness,
  model,
}) => {
  model.willSay("Hello, Bob.");
  await harness.start({ toml: 'auth.mode = "token"' });
  await page.goto(`${harness.url}/ui/`);
  const field = page.getByLabel("Token", { exact: true });
  await field.fill("wrong");
  await field.press("Enter");
  await expect(field).toHaveAttribute("aria-invalid", "true");
  await field.fill(harness.createToken("bob"));
  await field.press("Enter");
  await say(page, "Hello.");
  await page.getByText("Hello, Bob.").waitFor();
  await page.reload();
  await expect(transcript(page)).toContainText("Hello, Bob.");
  await button(page, "Forget the token").click();
  await expect(field).toBeVisible();
});

test("a public visitor needs no token, and one with a new cookie sees no earlier task", async ({
  page,
  context,
  harness,
  model,
}) => {
  model.willSay("Welcome.").willSay("Welcome, stranger.");
  await harness.start({ toml: 'auth.mode = "public"' });
  await page.goto(`${harness.url}/ui/`);
  await say(page, "Hello.");
  await page.getByText("Welcome.").waitFor();
  await page.reload();
  await expect(transcript(page)).toContainText("Welcome.");

  await context.clearCookies();
  await page.reload();
  await page.getByRole("link", { name: "Start a new task" }).click();
  await context.clearCookies();
  await say(page, "Hello again.");
  await expect(transcript(page)).toContainText("Welcome, stranger.");
});

test("a message over the rate limit stays in the composer, with the time to come back", async ({
  page,
  harness,
}) => {
  await harness.start({ toml: "limits.messages_per_minute = 1" });
  await page.goto(harness.page);
  await say(page, "One.");
  await expect(page.getByRole("status")).toContainText("Awaiting next message");
  await say(page, "Two.");
  await expect(page.getByRole("alert")).toContainText(/^Not sent\..*\d/);
  await expect(composer(page)).toHaveValue("Two.");
});
