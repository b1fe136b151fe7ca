// Where the stock views go wrong, and ours must not.

import { buttonParts, notice, part, surface } from "../../renderers/web/src/fixture/wire";
import { button, expect, test } from "../support/test";

test.use({ timezoneId: "America/New_York", permissions: ["clipboard-read", "clipboard-write"] });

test("values keep their time zone, their day and their fractions", async ({ page, stub }) => {
  const parts = [
    part("at", "DateTimeInput", {
      label: "At",
      enableDate: true,
      enableTime: true,
      value: { path: "/at" },
    }),
    part("share", "Slider", { label: "Share", max: 1, value: { path: "/share" } }),
    part("day", "Text", {
      text: { call: "formatDate", args: { value: "2031-05-17", format: "MMMM d" } },
    }),
    part("zip", "TextField", { label: "Zip", validationRegexp: "^\\d{5}$" }),
  ];
  const root = part("root", "Column", { children: [...parts.map(({ id }) => id), "go"] });
  const go = buttonParts("go", "Go", { name: "go", context: { all: { path: "/" } } });
  stub.items = [surface("s", [root, ...parts, ...go], { at: "2031-05-17T16:00:00Z", share: 0.45 })];
  await page.goto(stub.page);
  await expect(page.getByText("May 17")).toBeVisible();
  const at = page.getByLabel("At", { exact: true });
  await expect(at).toHaveValue("2031-05-17T12:00");
  await at.fill("2031-05-17T13:30");
  await page.getByRole("slider").press("ArrowRight");
  await page.getByLabel("Zip").fill("12");
  await expect(page.getByLabel("Zip")).toHaveAccessibleDescription(/expected format/);
  await button(page, "Go").click();
  await expect
    .poll(() => stub.sent("action"))
    .toMatchObject([{ context: { all: { at: "2031-05-17T13:30:00-04:00", share: 0.46 } } }]);
});

test("sending a component again replaces it", async ({ page, stub }) => {
  stub.items = [surface("s", [part("root", "Text", { text: "Title", variant: "h1" })])];
  await page.goto(stub.page);
  await page.getByRole("heading", { name: "Title" }).waitFor();
  stub.draw(surface("s", [part("root", "Text", { text: "Plain" })]));
  await page.getByText("Plain").waitFor();
  await expect(page.getByRole("heading", { name: "Plain" })).toHaveCount(0);
});

test("code is copied exactly", async ({ page, stub }) => {
  const code = 'if a < b:\n    print("&amp;")';
  stub.items = [notice("m", `\`\`\`python\n${code}\n\`\`\``)];
  await page.goto(stub.page);
  await button(page, "Copy code").click();
  await page.getByText("Copied").waitFor({ state: "attached" });
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(code);
});
