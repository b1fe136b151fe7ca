// An MCP server that does what no SDK would: it lists broken tools, dies mid-call and won't stop.
// It notes each event in events.log, in its working folder.

import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const note = (event) => appendFileSync("events.log", `${event}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const say = (text) => ({ content: [{ type: "text", text }] });
const tool = (name, more) => ({ name, inputSchema: { type: "object" }, ...more });

const firstPage = ["pid", "hang", "die", "grow", "huge"].map((name) => tool(name));
const secondPage = [
  tool("a.b", { description: "Has a dot" }),
  tool("a b"),
  tool("a_b"),
  tool("x".repeat(100)),
  { name: "bare" },
  tool("list", { inputSchema: { type: "array" } }),
  tool(7),
  tool("pid"),
];

const calls = {
  pid: () => say(`${process.pid}`),
  hang: () => undefined,
  die: () => process.exit(3),
  huge: () => say("x".repeat(20 << 20)),
  grow: () => {
    firstPage.push(tool("grown"));
    send({ method: "notifications/tools/list_changed" });
    return say("grew");
  },
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: "awkward", version: "1" },
  }),
  "tools/list": (params) =>
    params?.cursor ? { tools: secondPage } : { tools: firstPage, nextCursor: "2" },
  "tools/call": ({ name }) => {
    note(`called ${name}`);
    return name in calls ? calls[name]() : say(name);
  },
  "notifications/cancelled": () => note("cancelled"),
};

if (process.argv.includes("--stubborn")) {
  const helper = spawn("sh", ["-c", "trap '' TERM; exec sleep 300"], { stdio: "inherit" });
  process.on("SIGTERM", () => {});
  setTimeout(process.exit, 300_000);
  note(`${process.pid}\n${helper.pid}`);
}

console.log("Servers should not print banners on stdout, but they do.");
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = methods[method]?.(params);
  if (result) send({ id, result });
}
