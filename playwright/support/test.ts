// The fixtures of every test, and the steps that many share.

import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { Harness } from "./harness";
import { Model } from "./model";
import { Stub } from "./stub";
import { Terminal } from "./terminal";

export { expect };

interface Fixtures {
  stub: Stub;
  model: Model;
  /** Not yet started, so that a test can configure it. */
  harness: Harness;
  terminal: Terminal;
}

export const test = base.extend<Fixtures>({
  // Whatever a test does, the page throws nothing and never trips its own policy.
  page: async ({ page }, use) => {
    const problems: string[] = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on(
      "console",
      (line) => line.text().includes("Content Security Policy") && problems.push(line.text()),
    );
    await use(page);
    expect(problems).toEqual([]);
  },
  stub: async ({ page: _ }, use) => {
    const stub = await new Stub().start();
    await use(stub);
    stub.stop();
  },
  model: async ({ page: _ }, use) => {
    const model = await new Model().start();
    await use(model);
    model.stop();
  },
  harness: async ({ model }, use) => {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), "tiny-harness-")));
    const harness = new Harness(folder, model);
    await use(harness);
    await harness.stop();
    rmSync(folder, { recursive: true });
  },
  terminal: async ({ harness }, use) => {
    const terminal = new Terminal(harness);
    await use(terminal);
    terminal.close();
  },
});

export const many = <T>(length: number, make: (n: number) => T) =>
  Array.from({ length }, (_, n) => make(n));

export const composer = (page: Page) => page.getByLabel("Message", { exact: true });
export const transcript = (page: Page) => page.getByRole("log");
export const button = (scope: Page | Locator, name: string) =>
  scope.getByRole("button", { name, exact: true });

export async function say(page: Page, text: string) {
  await composer(page).fill(text);
  await composer(page).press("Enter");
}

/** The open task's id, once its first message has made it. */
export async function taskOf(page: Page) {
  await page.waitForURL(/task=/);
  return new URL(page.url()).searchParams.get("task") as string;
}

/** Presses Tab, or Shift+Tab, until `target` has the focus. */
export async function tabTo(target: Locator, key = "Tab") {
  await target.waitFor();
  for (let presses = 0; presses < 60; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await target.page().keyboard.press(key);
  }
  throw new Error(`${key} never reaches ${target}`);
}

/** Runs `check` on the page as it stands, in one theme and then in the other. */
export async function inBothThemes(page: Page, check: (theme: string) => Promise<void>) {
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.evaluate(() => {
      for (const fading of document.getAnimations()) fading.finish();
    });
    await test.step(colorScheme, () => check(colorScheme));
  }
}

export async function expectAccessible(page: Page) {
  const tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
  // The page has no frames, which is all that the default mode opens a second page for.
  const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
  const { violations } = await axe.withTags(tags).analyze();
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
  );
  expect(found).toEqual([]);
}
