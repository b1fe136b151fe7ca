// What a card or a reply from anybody's server can and cannot do to the page.

import { buttonParts, notice, part, surface, text } from "../../renderers/web/src/fixture/wire";
import { button, expect, say, test, transcript } from "../support/test";

const column = (children: string[]) => part("root", "Column", { children });

test("a part or component with no view is named and reported, and its neighbours are drawn", async ({
  page,
  stub,
}) => {
  stub.items = [
    surface("mixed", [
      column(["odd", "bad", "fine", "absent"]),
      part("odd", "Hologram"),
      part("bad", "Text", { text: "x", colour: "red" }),
      text("fine", "Still here"),
    ]),
    surface("loop", [column(["root"])]),
    surface("foreign", [text("root", "x")], {}, "urn:other:catalog"),
    surface("thrower", [part("root", "Text", { text: { path: "/a/constructor" } })]),
    { artifactId: "app", parts: [{ mediaType: "text/html;profile=mcp-app", text: "<p>App</p>" }] },
    notice("last", "The end"),
  ];
  await page.goto(stub.page);
  await expect(page.locator("[data-view=placeholder]")).toHaveText([
    /^Hologram/,
    /^Text .*colour/,
    /^absent was never sent/,
    /loop contains itself/,
    /urn:other:catalog/,
    /thrower could not be drawn/,
    /^text\/html;profile=mcp-app/,
  ]);
  await expect(transcript(page)).toContainText(/Still here.*The end/);
  await expect
    .poll(() =>
      stub
        .sent("error")
        .map(({ surfaceId, code }) => `${surfaceId} ${code}`)
        .sort(),
    )
    .toEqual([
      "foreign SURFACE_REFUSED",
      "loop SURFACE_REFUSED",
      "mixed INVALID_COMPONENT",
      "mixed MISSING_COMPONENT",
      "mixed UNKNOWN_COMPONENT",
      "thrower RENDER_FAILED",
    ]);
});

test("markup stays text, and only http, https and mailto become links", async ({ page, stub }) => {
  const markup =
    "[a](javascript:alert(1)) [b](data:text/html,x) [c](/ui/) [d](https://example.com/?a=1&amp;b=2) <b>bold</b> 1 &lt; 2";
  stub.items = [notice("m", markup), surface("s", [text("root", markup)])];
  await page.goto(stub.page);
  await expect(page.getByText("a b c d <b>bold</b> 1 < 2")).toHaveCount(2);
  const links = await transcript(page)
    .getByRole("link")
    .evaluateAll((all) => all.map((link) => link.getAttribute("href")));
  expect(links).toEqual(Array(2).fill("https://example.com/?a=1&b=2"));
});

test("media loads when asked for, or from a host that the card lists", async ({ page, stub }) => {
  const listed = `${stub.url}/ui/icon.svg?listed`;
  const other = `${stub.url.replace("127.0.0.1", "localhost")}/ui/icon.svg?other`;
  stub.params = { ...stub.params, mediaHosts: ["127.0.0.1"] };
  stub.items = [
    notice("m", `![Listed](${listed}) ![Other](${other}) ![Inline](data:image/svg+xml,x)`),
  ];
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(stub.page);
  await expect(page.getByRole("img", { name: "Listed" })).toHaveJSProperty("complete", true);
  await expect(transcript(page)).toContainText("data:image/svg+xml,x");
  expect(requests).not.toContain(other);
  await page.getByRole("button", { name: /^Load image/ }).click();
  await expect(page.getByRole("img", { name: "Other" })).toHaveAttribute("src", other);
});

test("openUrl opens only a permitted URL, and only on a click", async ({ page, stub }) => {
  const call = (url: string) => ({ call: "openUrl", args: { url } });
  const opener = (id: string, url: string) => [
    part(id, "Button", { child: `${id}-label`, action: { functionCall: call(url) } }),
    text(`${id}-label`, id),
  ];
  stub.items = [
    surface("s", [
      column(["value", "script", "web"]),
      part("value", "Text", { text: call(`${stub.url}/by-itself`) }),
      ...opener("script", "javascript:alert(1)"),
      ...opener("web", `${stub.url}/clicked`),
    ]),
  ];
  await page.goto(stub.page);
  await button(page, "script").click();
  await button(page, "web").click();
  await expect
    .poll(() =>
      page
        .context()
        .pages()
        .map((open) => open.url()),
    )
    .toEqual([stub.page, `${stub.url}/clicked`]);
});

test("a pattern that backtracks for ever fails its check and leaves the page alive", async ({
  page,
  stub,
}) => {
  const value = { path: "/code" };
  const checks = [
    { condition: { call: "regex", args: { value, pattern: "^(a+)+b$" } }, message: "Not a code." },
  ];
  stub.items = [
    surface("s", [part("root", "TextField", { label: "Code", value, checks })], { code: "" }),
  ];
  await page.goto(stub.page);
  const field = page.getByLabel("Code");
  await expect(field).not.toHaveAttribute("aria-invalid");
  await field.fill("aab");
  await expect(field).not.toHaveAttribute("aria-invalid");
  await field.fill("a".repeat(60));
  await expect(field).toHaveAccessibleDescription("Not a code.");
  await field.fill("ab");
  await expect(field).not.toHaveAttribute("aria-invalid");
});

test("only a server that guards the prefix gets the confirmation's frame", async ({
  page,
  stub,
}) => {
  const card = (id: string) =>
    surface(
      id,
      [column(["go"]), ...buttonParts("go", `Confirm ${id}`, { name: "harness.confirm" })],
      { status: "pending" },
    );
  stub.items = [card("harness-1"), card("imitation")];
  const frames = page.getByRole("region", { name: "Confirmation" });
  await page.goto(stub.page);
  await button(page, "Confirm imitation").waitFor();
  await expect(frames).toHaveText([/Confirm harness-1$/]);

  stub.params = undefined;
  await page.reload();
  await button(page, "Confirm harness-1").waitFor();
  await expect(frames).toHaveCount(0);
});

test("a token goes only to the origin that it was given for", async ({ page, stub }) => {
  stub.params = { auth: "token" };
  stub.intercept = (request, response) =>
    !request.headers.authorization && response.status(401).end();
  await page.goto(stub.page);
  await page.getByLabel("Token", { exact: true }).fill("secret");
  await button(page, "Connect").click();
  await say(page, "Hello");
  await expect(transcript(page)).toHaveText("Hello");

  const elsewhere = stub.url.replace("127.0.0.1", "localhost");
  stub.endpoint = elsewhere;
  await page.reload();
  await page.getByText("This agent takes its calls at").waitFor();
  await page.goto(`${stub.page}&server=${elsewhere}`);
  await page.getByLabel("Token", { exact: true }).waitFor();
  const seen = stub.calls.filter(({ hostname }) => hostname === "localhost");
  expect(new Set(seen.map(({ headers }) => headers.authorization))).toEqual(new Set([undefined]));
});
