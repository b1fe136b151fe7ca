// Every screen is accessible in both themes, and looks as it did.

import type { Page } from "@playwright/test";
import type { Stub } from "../support/stub";
import {
  button,
  composer,
  expect,
  expectAccessible,
  inBothThemes,
  say,
  test,
} from "../support/test";

const fixture = (stub: Stub, task = "") => `${stub.url}/ui/?fixture=controls&task=${task}`;
const tab = (page: Page, name: string) => page.getByRole("tab", { name });

const WIDE: Record<string, (page: Page, stub: Stub) => Promise<unknown>> = {
  async confirmation(page, stub) {
    await page.goto(fixture(stub));
    await page.getByRole("link", { name: /Agree on a day/ }).waitFor();
    await button(page, "Confirm").waitFor();
  },
  async citation(page, stub) {
    await page.goto(fixture(stub));
    await button(page, "Confirm").click();
    await page.getByText("Awaiting next message").waitFor();
    await page.getByRole("button", { name: /^Source 1/ }).click();
    await tab(page, "Plan").click();
    await page.getByRole("region", { name: "Conversation" }).press("Home");
    await expect(page.getByText("My oak shelf arrived")).toBeInViewport({ ratio: 1 });
  },
  async report(page, stub) {
    await page.setViewportSize({ width: 1280, height: 1140 });
    await page.goto(fixture(stub, "returns"));
    await page.getByText("Other reasons").waitFor();
    await tab(page, "Trace").click();
  },
  async dialog(page, stub) {
    await page.goto(fixture(stub, "delivery"));
    await button(page, "Read the terms").click();
    await page.getByText("Awaiting next message").waitFor();
  },
  async completed(page, stub) {
    await page.goto(fixture(stub, "export"));
    await page.locator(".hljs-keyword").first().waitFor();
  },
  async commands(page, stub) {
    await page.goto(fixture(stub));
    await page.getByRole("link", { name: "New task" }).click();
    await composer(page).fill("/");
  },
  async unreachable(page, stub) {
    await page.goto(`${stub.url}/ui/?server=ftp://example`);
    await page.getByText("not an http or https address").waitFor();
  },
};

const NARROW: typeof WIDE = {
  async confirmation(page, stub) {
    await page.goto(fixture(stub));
    await button(page, "Confirm").waitFor();
  },
  async sheet(page, stub) {
    await page.goto(fixture(stub));
    await button(page, "Task details").click();
    await page.getByRole("link", { name: /Agree on a day/ }).waitFor();
  },
  async welcome(page, stub) {
    await page.goto(fixture(stub));
    await button(page, "Task list").click();
    await page.getByRole("link", { name: "New task" }).click();
    await page.getByText("Ask Support").waitFor();
  },
};

/** These show the stub's port, which changes, so they have no picture. */
const TROUBLED: typeof WIDE = {
  async token(page, stub) {
    stub.intercept = (_request, response) =>
      response.status(401).json({ error: { message: "That token is not known." } });
    await page.goto(stub.page);
    await page.getByLabel("Token", { exact: true }).fill("wrong");
    await button(page, "Connect").click();
    await page.getByText("That token is not known.").waitFor();
  },
  async offline(page, stub) {
    await page.goto(stub.page);
    await page.getByText("Input required").waitFor();
    stub.stop();
    await say(page, "Anyone there?");
    await page.getByText("Not sent.").waitFor();
    await page.getByText("Reconnecting").waitFor();
  },
  async missing(page, stub) {
    await page.goto(fixture(stub, "nothing"));
    await page.getByText("No such task").waitFor();
  },
};

for (const [width, screens] of [
  [1280, WIDE],
  [360, NARROW],
] as const) {
  for (const [name, open] of Object.entries(screens)) {
    test(`${name}, ${width} px`, async ({ page, stub }) => {
      await page.clock.setFixedTime("2031-05-17T09:00:00Z");
      await page.setViewportSize({ width, height: width === 360 ? 740 : 860 });
      await open(page, stub);
      await page.mouse.move(0, 0);
      // The stub has another port each time.
      const mask = [page.locator("code", { hasText: "127.0.0.1" })];
      await inBothThemes(page, async (theme) => {
        await expect(page).toHaveScreenshot(`${name}-${theme}-${width}.png`, { mask });
        await expectAccessible(page);
      });
    });
  }
}

for (const [name, open] of Object.entries(TROUBLED)) {
  test(name, async ({ page, stub }) => {
    await open(page, stub);
    await inBothThemes(page, () => expectAccessible(page));
  });
}
