// The binary as a client of servers on loopback whose certificate it has been told to trust.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { after, test } from "node:test";
import { connect } from "./clients.mjs";
import { BINARY, call, listen, Scene } from "./scene.mjs";

const folder = mkdtempSync(join(tmpdir(), "tiny-harness-"));
after(() => rmSync(folder, { recursive: true }));
const REQUEST = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test
  -keyout key.pem -out cert.pem -addext subjectAltName=IP:127.0.0.1
  -addext basicConstraints=critical,CA:FALSE`;
execFileSync("openssl", REQUEST.split(/\s+/), { cwd: folder, stdio: "pipe" });
const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(folder, name)));
const TRUST = { SSL_CERT_FILE: join(folder, "cert.pem") };

async function listenWithTls(t, handler) {
  const server = createServer({ key, cert }, handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return `https://127.0.0.1:${server.address().port}`;
}

test("a plain request goes through an https proxy, unless it is for loopback", async (t) => {
  const seen = [];
  const note = (who) => (request, response) => {
    seen.push(`${who} ${request.url}`);
    response.writeHead(403).end();
  };
  const env = { ...TRUST, HOME: folder, HTTP_PROXY: await listenWithTls(t, note("proxy")) };
  const near = await listen(t, note("server"));
  // It leads to the same server, but is no loopback address.
  const far = near.replace("127.0.0.1", "0.0.0.0");

  for (const url of [far, near]) {
    const args = ["send", "--participant", "alice", "--url", url, "Hi."];
    await once(execFile(BINARY, args, { env }), "close");
  }

  const card = "/.well-known/agent-card.json";
  assert.deepEqual(seen, [`proxy ${far}${card}`, `server ${card}`]);
});

test("calls to an MCP server share a connection", async (t) => {
  const sockets = [];
  const methods = {
    initialize: ({ protocolVersion }) => ({
      protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "shop", version: "1" },
    }),
    "tools/list": () => ({ tools: [{ name: "stock", inputSchema: { type: "object" } }] }),
    "tools/call": () => ({ content: [{ type: "text", text: "Four shelves" }] }),
  };
  const url = await listenWithTls(t, async (request, response) => {
    const { id, method, params } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    if (method === "tools/call") sockets.push(request.socket);
    const answer = JSON.stringify({ jsonrpc: "2.0", id, result: methods[method](params) });
    response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${answer}\n\n`);
  });
  const toml = `limits.tool_timeout = "60s"\nmcp.shop = { url = "${url}", read_only = ["stock"] }`;
  const scene = await Scene.start(t, { toml, env: TRUST });
  for (const shelf of "abcde") scene.model.will(call("shop__stock", { shelf }));

  await (await connect(scene)).send("What is left?");

  assert.match(scene.model.lastPrompt, /Four shelves/);
  assert.equal(sockets.length, 5);
  assert.ok(new Set(sockets).size < 5);
});
