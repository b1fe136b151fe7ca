// The real binary in a folder of its own, with a scripted model and the official filesystem server.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as pause, setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../../../", import.meta.url));
export const BINARY = process.env.TINY_HARNESS ?? join(ROOT, "target/debug/tiny-harness");
const FILESYSTEM = join(ROOT, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
/** A call's arguments stream in pieces of this many characters. */
const PIECE = 2_000;

/** Waits until `probe` gives something truthy, and returns that. */
export async function until(probe) {
  const deadline = Date.now() + 60_000;
  for (;;) {
    const found = await probe();
    if (found) return found;
    assert.ok(Date.now() < deadline, `it never came true: ${probe}`);
    await pause(20);
  }
}

/** A promise, and the function that settles it. */
export function latch() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

/** Serves `handler` on loopback until the test ends, and returns its URL. */
export async function listen(t, handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** A step of a round: a call to a tool. */
export const call = (name, args) => ({ name, arguments: JSON.stringify(args) });
export const writeFile = (path, content = "Cracked shelf") =>
  call("files__write_file", { path, content });

/** The messages of a card with these components. */
export const card = (surfaceId, components) => [
  {
    version: "v0.9",
    createSurface: {
      surfaceId,
      catalogId: "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json",
    },
  },
  { version: "v0.9", updateComponents: { surfaceId, components } },
];

class Model {
  requests = [];
  #rounds = [];
  #calls = 0;

  /**
   * Scripts a round. A step is text, a call, a promise to wait for, an HTTP status, or a function
   * from the prompt to one of those.
   */
  will(...steps) {
    this.#rounds.push(steps);
    return this;
  }

  get lastPrompt() {
    return JSON.stringify(this.requests.at(-1).messages);
  }

  async answer(request, response) {
    this.requests.push(await json(request));
    const round = this.#rounds.shift() ?? ["Noted."];
    const steps = round.map((step) => (typeof step === "function" ? step(this.lastPrompt) : step));
    if (typeof steps[0] === "number") return response.writeHead(steps[0]).end("{}");
    const write = (choice) =>
      response.write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    let index = 0;
    for (const step of steps) {
      if (step instanceof Promise) await step;
      else if (typeof step === "string") write({ delta: { content: step } });
      else {
        const piece = (call) => write({ delta: { tool_calls: [{ index, ...call }] } });
        piece({ id: `call-${++this.#calls}`, type: "function", function: { name: step.name } });
        for (let at = 0; at < step.arguments.length; at += PIECE) {
          piece({ function: { arguments: step.arguments.slice(at, at + PIECE) } });
          await setImmediate();
        }
        index++;
      }
    }
    write({ delta: {}, finish_reason: index > 0 ? "tool_calls" : "stop" });
    response.end("data: [DONE]\n\n");
  }
}

export class Scene {
  model = new Model();
  folder = mkdtempSync(join(tmpdir(), "tiny-harness-"));
  log = "";
  #server;

  /** `toml` is more configuration, and `tools` offers `files__write_file` and the rest. */
  static async start(t, { toml = "", files = {}, tools = false, env = {} } = {}) {
    const scene = new Scene();
    scene.env = { ...process.env, ...env };
    t.after(async () => {
      await scene.crash();
      rmSync(scene.folder, { recursive: true });
    });
    const model = await listen(t, (request, response) => scene.model.answer(request, response));
    const mcp = `mcp.files = { command = "node", args = ${JSON.stringify([FILESYSTEM, scene.folder])} }`;
    const config = `model = { provider = "openai-compatible", name = "m", base_url = "${model}/v1" }
      ${tools ? `${mcp}\nlimits.tool_timeout = "60s"` : ""}
      ${toml}`;
    for (const [name, content] of Object.entries({ ...files, "tiny-harness.toml": config })) {
      mkdirSync(dirname(scene.path(name)), { recursive: true });
      writeFileSync(scene.path(name), content);
    }
    await scene.restart();
    return scene;
  }

  async restart() {
    const address = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const server = spawn(BINARY, ["serve", "--bind", address], { cwd: this.folder, env: this.env });
    this.#server = server;
    this.log = "";
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => {
        this.log += chunk;
      });
    }
    this.url = await until(() => {
      assert.equal(server.exitCode, null, this.log);
      return this.log.match(/http:\/\/127\.0\.0\.1:\d+/)?.[0];
    });
  }

  async crash() {
    if (this.#server?.kill("SIGKILL")) await once(this.#server, "exit");
  }

  revoke(participant) {
    const options = { cwd: this.folder, stdio: "pipe" };
    execFileSync(BINARY, ["token", "revoke", "--participant", participant], options);
  }

  token(...flags) {
    const options = { cwd: this.folder, encoding: "utf8", stdio: "pipe" };
    return execFileSync(BINARY, ["token", "create", "--participant", ...flags], options).trim();
  }

  path(name) {
    return join(this.folder, name);
  }

  read(name) {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), "utf8") : undefined;
  }
}
