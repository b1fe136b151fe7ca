// Every component, in both themes and at both widths.

import { EXAMPLES, RICH } from "../support/gallery";
import { expect, expectAccessible, inBothThemes, test } from "../support/test";

/** Examples that use no glyph outside the bundled fonts, and between them most components. */
const PICTURED = [
  "01_flight-status",
  "06_music-player",
  "13_coffee-order",
  "26_podcast-episode",
  "33_financial-data-grid",
  "35_markdown-text",
];

for (const width of [360, 1280]) {
  test.describe(`${width} px`, () => {
    test.use({ viewport: { width, height: 2400 } });

    test("the official examples are whole, fit, and are accessible", async ({ page, stub }) => {
      stub.items = EXAMPLES;
      await page.goto(stub.page);
      await expect(page.locator(".surface > [data-view]")).toHaveCount(43);
      await expect(page.locator("[data-view=placeholder], [data-view=awaited]")).toHaveCount(0);
      const overflowing = await page
        .locator(".surface, .surface [data-view]:not([data-view=list])")
        .evaluateAll((elements) =>
          elements
            .filter((element) => element.scrollWidth > element.clientWidth + 6)
            .map(
              (element) =>
                `${element.closest(".surface")?.getAttribute("data-surface")}: ${element.textContent}`,
            ),
        );
      expect(overflowing).toEqual([]);
      await inBothThemes(page, () => expectAccessible(page));
      expect(stub.sent("error")).toEqual([]);
    });

    test("examples look as they did", async ({ page, stub }) => {
      stub.items = EXAMPLES.filter(({ artifactId }) =>
        PICTURED.some((name) => artifactId === `ui-${name}`),
      );
      await page.setViewportSize({ width, height: 3000 });
      await page.goto(stub.page);
      await expect(page.locator(".surface > [data-view]")).toHaveCount(PICTURED.length);
      await inBothThemes(page, (theme) =>
        expect(page.getByRole("log")).toHaveScreenshot(`examples-${theme}-${width}.png`),
      );
    });

    test("the rich catalog is accessible and looks as it did", async ({ page, stub }) => {
      stub.items = [RICH];
      await page.goto(stub.page);
      await expect(page.getByRole("img", { name: /^A \w+ chart by/ }).locator("svg")).toHaveCount(
        4,
      );
      await page.locator(".hljs-keyword").waitFor();
      await inBothThemes(page, async (theme) => {
        await expectAccessible(page);
        await expect(page.getByRole("log")).toHaveScreenshot(`rich-${theme}-${width}.png`);
      });
    });
  });
}
