// Whole flows with no pointer, on the scripted harness.

import { button, composer, expect, tabTo, test, transcript } from "../support/test";

test("commands: arrows move, Tab and Enter accept, Escape closes", async ({ page, stub }) => {
  await page.goto(`${stub.url}/ui/?fixture=controls&task=returns`);
  const { keyboard } = page;
  const selected = page.getByRole("option", { selected: true });
  await tabTo(composer(page));
  await keyboard.type("/");
  await keyboard.press("ArrowUp");
  await expect(selected).toContainText("/invite");
  await expect(page.getByRole("combobox", { expanded: true })).toHaveAttribute(
    "aria-activedescendant",
    `${await selected.getAttribute("id")}`,
  );
  await keyboard.press("Tab");
  await expect(composer(page)).toHaveValue("/invite ");

  await keyboard.press("ControlOrMeta+A");
  await keyboard.type("/");
  await keyboard.press("Escape");
  await expect(page.getByRole("listbox")).toHaveCount(0);
  await keyboard.type("he");
  await keyboard.press("Enter");
  await expect(composer(page)).toHaveValue("/help ");
  await keyboard.press("Enter");
  await expect(transcript(page)).toContainText("Add a participant");
});

test("read a citation, edit and confirm a write, and complete the task", async ({ page, stub }) => {
  await page.goto(`${stub.url}/ui/?fixture=controls`);
  const { keyboard } = page;
  await tabTo(page.getByRole("button", { name: /^Source 1/ }), "Shift+Tab");
  await keyboard.press("Enter");
  await expect(page.getByRole("figure")).toContainText("Tell us within 30 days");
  await keyboard.press("Escape");
  await expect(page.getByRole("figure")).toHaveCount(0);

  await tabTo(page.getByLabel("quantity"));
  await keyboard.press("ArrowUp");
  await tabTo(button(page, "Confirm"));
  await keyboard.press("Enter");
  await expect(page.getByRole("region", { name: "Confirmation" })).toContainText(
    /quantity: 2.*SHIP-2048/,
  );

  await tabTo(button(page, "Complete"), "Shift+Tab");
  await keyboard.press("Enter");
  await expect(page.getByRole("status")).toHaveText("Completed");
  await expect(button(page, "Cancel task")).toBeDisabled();
});

test("open a sub-task, fill in every kind of control, and go back", async ({ page, stub }) => {
  await page.goto(`${stub.url}/ui/?fixture=controls`);
  const { keyboard } = page;
  await tabTo(page.getByRole("link", { name: /Agree on a day/ }));
  await keyboard.press("Enter");
  await expect(page).toHaveURL(/task=delivery/);

  await tabTo(page.getByRole("tab", { name: "When" }), "Shift+Tab");
  await keyboard.press("ArrowRight");
  await expect(transcript(page)).toContainText("Oil the wood");
  await keyboard.press("ArrowLeft");
  await tabTo(page.getByLabel("Who will be home?"));
  await keyboard.press("Backspace");
  await expect(page.getByText("Give a name.")).toBeVisible();
  await keyboard.type("Bo");
  await keyboard.press("Tab");
  await keyboard.type("0602");
  await tabTo(page.getByRole("radio", { name: "Morning" }));
  await keyboard.down("ArrowRight");
  await expect(page.getByRole("radio", { checked: true })).toHaveAccessibleName("Afternoon");
  await keyboard.up("ArrowRight");
  await tabTo(page.getByRole("slider", { name: "Floor" }));
  await keyboard.press("ArrowRight");
  await tabTo(page.getByRole("checkbox"));
  await keyboard.press("Space");
  await tabTo(button(page, "Book"));
  await keyboard.press("Enter");
  await expect(transcript(page)).toContainText(
    '{"name":"Bo","day":"2031-06-02","slot":["Afternoon"],"floor":4,"assemble":false}',
  );

  await tabTo(button(page, "Read the terms"));
  await keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toContainText("Delivery terms");
  await keyboard.press("Escape");
  await expect(button(page, "Read the terms")).toBeFocused();

  await tabTo(page.getByRole("link", { name: "← Parent" }), "Shift+Tab");
  await keyboard.press("Enter");
  const title = page.getByRole("heading", { level: 2 });
  await expect(title).toHaveText("Cracked oak shelf");
  await page.goBack();
  await expect(title).toHaveText("Delivery slot");
  await page.goForward();
  await expect(title).toHaveText("Cracked oak shelf");
});

test("sort and page a table, and a row's action carries that row", async ({ page, stub }) => {
  await page.goto(`${stub.url}/ui/?fixture=controls&task=returns`);
  const { keyboard } = page;
  await tabTo(button(page, "Order"), "Shift+Tab");
  await keyboard.press("Enter");
  await keyboard.press("Enter");
  await expect(page.getByRole("columnheader", { name: "Order" })).toHaveAttribute(
    "aria-sort",
    "descending",
  );
  await tabTo(button(page, "Next page"));
  await keyboard.press("Enter");
  await expect(transcript(page)).toContainText("6–10 of 1,284");
  await tabTo(button(page, "Open A-5278"), "Shift+Tab");
  await keyboard.press("Enter");
  await expect(transcript(page)).toContainText('open_order, with {"id":"A-5278"}');
});
