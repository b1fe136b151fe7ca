// The page keeps a person's work through drops, refusals and reloads.

import {
  buttonParts,
  notice,
  part,
  reply,
  surface,
  text,
} from "../../renderers/web/src/fixture/wire";
import { latch } from "../support/model";
import { button, composer, expect, many, say, test, transcript } from "../support/test";

const FORM = surface(
  "form",
  [
    part("root", "Column", { children: ["name", "go"] }),
    part("name", "TextField", { label: "Name", value: { path: "/name" } }),
    ...buttonParts("go", "Go", { name: "go", context: { name: { path: "/name" } } }),
  ],
  { name: "" },
);

test("a stream that ends in mid-turn shows as a drop, and the page catches up", async ({
  page,
  stub,
}) => {
  stub.state = "WORKING";
  stub.items = [FORM, reply("r1", "It left ")];
  await page.goto(stub.page);
  await page.getByLabel("Name").fill("Tobias");
  stub.intercept = (request) => request.socket.destroy();
  stub.endStreams();
  await expect(page.getByRole("alert")).toContainText("Connection lost");

  stub.items = [FORM, reply("r1", "It left the depot.")];
  stub.intercept = () => false;
  await expect(transcript(page)).toContainText("It left the depot.");
  await expect(page.getByRole("alert")).toHaveCount(0);
  await expect(page.getByLabel("Name")).toHaveValue("Tobias");
});

test("a server that ends its streams at a parked state is subscribed to again, quietly", async ({
  page,
  stub,
}) => {
  await page.goto(stub.page);
  await page.getByText("Input required").waitFor();
  stub.items = [notice("m", "From another screen")];
  stub.endStreams();
  await expect(transcript(page)).toHaveText("From another screen");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a failed send keeps the draft, also over a reload, and is retried under its id", async ({
  page,
  stub,
}) => {
  stub.intercept = ({ body, socket }) => body.params.message && socket.destroy();
  await page.goto(stub.page);
  await say(page, "Where is my order?");
  await expect(page.getByRole("alert")).toContainText("Not sent.");
  await page.reload();
  await expect(composer(page)).toHaveValue("Where is my order?");

  stub.intercept = () => false;
  await composer(page).press("Enter");
  await expect.poll(() => stub.items).toHaveLength(1);
  await expect(transcript(page)).toHaveText("Where is my order?");
  expect(stub.messages.length).toBeGreaterThan(1);
  expect(new Set(stub.messages.map(({ messageId }) => messageId)).size).toBe(1);
});

test("a send whose answer was lost leaves the draft once the transcript has it", async ({
  page,
  stub,
}) => {
  stub.intercept = ({ body, socket }) => body.params.message && socket.destroy();
  await page.goto(stub.page);
  await say(page, "Once only");
  await expect(composer(page)).toHaveValue("Once only");
  stub.items = [stub.messages[0]];
  stub.endStreams();
  await expect(composer(page)).toHaveValue("");
  await expect(transcript(page)).toHaveText("Once only");
});

test("a message that is on its way at a reload is back in the composer", async ({ page, stub }) => {
  stub.intercept = ({ body }) => body.params.message;
  await page.goto(stub.page);
  await say(page, "In flight");
  await expect.poll(() => stub.messages).toHaveLength(1);
  await page.reload();
  await expect(composer(page)).toHaveValue("In flight");
  await composer(page).fill("");
  await page.reload();
  await expect(composer(page)).toHaveValue("");
});

test("a long draft survives a reload that comes at once", async ({ page, stub }) => {
  const draft = "A line of a log.\n".repeat(4000);
  await page.goto(stub.page);
  await composer(page).evaluate((field, draft) => {
    Reflect.set(HTMLTextAreaElement.prototype, "value", draft, field);
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }, draft);
  await page.reload();
  await expect(composer(page)).toHaveValue(draft);
});

test("a hidden tab gives up its connection, and catches up when it is shown", async ({
  page,
  stub,
}) => {
  const setHidden = (value: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  await page.clock.install();
  await page.goto(stub.page);
  await expect.poll(() => stub.isWatched).toBe(true);
  await setHidden(true);
  await page.clock.fastForward("01:00");
  await expect.poll(() => stub.isWatched).toBe(false);
  stub.items = [notice("m", "While you were away")];
  await setHidden(false);
  await expect(transcript(page)).toHaveText("While you were away");
});

test("a rate limit says when to come back", async ({ page, stub }) => {
  stub.intercept = ({ body }, response) =>
    body.params.message &&
    response
      .status(429)
      .set("retry-after", "42")
      .json({ error: { message: "too many messages" } });
  await page.goto(stub.page);
  await say(page, "Again");
  await expect(page.getByRole("alert")).toContainText(
    "Not sent. Too many messages. Try again in 42 seconds.",
  );
  expect(stub.messages).toHaveLength(1);
});

test("a press is pending until it is answered, goes once, and a refusal shows on its card", async ({
  page,
  stub,
}) => {
  const answer = latch();
  stub.items = [FORM];
  stub.intercept = async ({ body: { id, params } }, response) =>
    params.message &&
    (await answer.opened.then(() =>
      response.json({ jsonrpc: "2.0", id, error: { code: -32602, message: "name is taken" } }),
    ));
  await page.goto(stub.page);
  await page.getByLabel("Name").fill("Tobias");
  await button(page, "Go").dblclick();
  await expect(button(page, "Go")).toHaveAttribute("aria-busy", "true");
  answer.open();
  await expect(transcript(page).getByRole("alert")).toHaveText("Name is taken.");
  await expect(button(page, "Go")).toBeEnabled();
  expect(stub.sent("action")).toMatchObject([{ name: "go", context: { name: "Tobias" } }]);
});

test("a press near the end brings its answer into view, and one far from it moves nothing", async ({
  page,
  stub,
}) => {
  const lines = (id: string, count: number) =>
    notice(id, many(count, (n) => `Line ${n} of ${id}.`).join("\n\n"));
  const view = page.getByRole("region", { name: "Conversation" });
  stub.items = [lines("before", 40), FORM];
  await page.goto(stub.page);
  await expect(button(page, "Go")).toBeInViewport();
  await view.hover();
  await page.mouse.wheel(0, -40);
  await expect(button(page, "Scroll to the end")).toBeVisible();
  stub.items.push(lines("first", 60));
  await button(page, "Go").click();
  await expect(page.getByText("Line 59 of first.")).toBeInViewport();

  await page.mouse.wheel(0, -500);
  await expect(button(page, "Scroll to the end")).toBeVisible();
  stub.items.push(lines("second", 1));
  await button(page, "Go").click();
  await page.getByText("Line 0 of second.").waitFor();
  await expect(button(page, "Go")).toBeInViewport();
});

test("a message declares who sends it and what the page can draw", async ({ page, stub }) => {
  await page.goto(`${stub.page}&participant=bob`);
  await say(page, "Hello");
  await expect.poll(() => stub.messages).toHaveLength(1);
  const call = stub.calls.find(({ body }) => body.params.message);
  expect(call?.headers["x-participant-id"]).toBe("bob");
  expect(call?.body.params).toMatchObject({
    configuration: {
      acceptedOutputModes: expect.arrayContaining(["text/plain", "application/a2ui+json"]),
    },
    message: {
      metadata: {
        participant_id: "bob",
        a2uiClientCapabilities: {
          "v0.9": {
            supportedCatalogIds: expect.arrayContaining(["urn:tiny-harness:catalog:rich:v1"]),
          },
        },
        "urn:tiny-harness:activity:v1": { surface: { modality: "text" } },
      },
    },
  });
});

test("earlier entries load on request, and the reader keeps their place", async ({
  page,
  stub,
}) => {
  stub.items = many(180, (i) => notice(`m${i}`, `Entry ${i}.`));
  stub.snapshotSize = 50;
  await page.goto(stub.page);
  await expect(page.getByText("Entry 179.")).toBeInViewport();
  await page.getByRole("region", { name: "Conversation" }).press("Home");
  await expect(page.getByText("Entry 130.")).toBeInViewport();
  await button(page, "Show earlier").click();
  await page.getByText("Entry 100.").waitFor();
  await expect(page.getByText("Entry 130.")).toBeInViewport();
});

test("a token changes only its own row, and a data update only its own leaf", async ({
  page,
  stub,
}) => {
  const card = (value: string) =>
    surface(
      "s",
      [
        part("root", "Column", { children: ["a", "b"] }),
        text("a", "Fixed"),
        part("b", "Text", { text: { path: "/b" } }),
      ],
      { b: value },
    );
  stub.state = "WORKING";
  stub.items = [card("Old"), reply("r1", "First block.\n\nSecond")];
  await page.goto(stub.page);
  await page.getByText("Old").waitFor();
  const changed = await transcript(page).evaluateHandle((log) => {
    const texts: unknown[] = [];
    new MutationObserver((records) =>
      texts.push(...records.map(({ target }) => target.textContent)),
    ).observe(log, { subtree: true, childList: true, characterData: true, attributes: true });
    return texts;
  });
  stub.draw(reply("r1", " block."), true);
  await page.getByText("Second block.").waitFor();
  stub.draw(card("New"));
  await page.getByText("New", { exact: true }).waitFor();
  expect(await changed.jsonValue()).toEqual(["Second block.", "New"]);
});

test("the Harness field is remembered, and a link's ?server= is not", async ({ page, stub }) => {
  const site = stub.url.replace("/agent", "/site/ui/");
  await page.goto(`${site}?server=${stub.url}`);
  await page.getByText("Ask Stub").waitFor();
  await page.goto(site);
  await page.getByRole("link", { name: "Try the demo" }).click();
  await page.getByText("Needs your confirmation").waitFor();

  await page.getByLabel("Harness", { exact: true }).fill(stub.url.replace("http://", ""));
  await page.keyboard.press("Enter");
  await page.getByText("Ask Stub").waitFor();
  await page.goto(site);
  await expect(page.getByText("Ask Stub")).toBeVisible();
});

test("a command that appears after the page has loaded is offered", async ({ page, stub }) => {
  await page.goto(stub.page);
  await composer(page).waitFor();
  stub.commands = [{ name: "slow__tool" }];
  await composer(page).fill("/");
  await expect(page.getByRole("option")).toHaveText("/slow__tool");
});
