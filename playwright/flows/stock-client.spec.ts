// The server's cards work in a client that has only the official packages.

import { buildStockClient } from "../support/build";
import { button, expect, test } from "../support/test";

// The stock views bring inline styles, which the policy for our own page refuses.
test.use({ bypassCSP: true });

test("the untouched basic catalog draws a table and confirms a write", async ({
  page,
  harness,
  model,
}) => {
  model
    .willCall("show", { view: "table", data: [{ product: "Oak shelf", stock: 12 }] })
    .willCall("files__write_file", { path: harness.path("files/order.txt"), content: "One shelf" });
  await harness.start({ tools: true, ui: await buildStockClient(harness.path("stock")) });
  await page.goto(`${harness.url}/ui/?say=Order a shelf.`);
  await expect(page.getByText("Oak shelf")).toBeVisible();
  await page.getByLabel("content").fill("Two shelves");
  await button(page, "Confirm").click();
  await expect(page.getByText(/Committed/)).toBeVisible();
  expect(harness.read("files/order.txt")).toBe("Two shelves");
});
