// The real binary, serving an agent with a scripted model, a folder of help and a real MCP server.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect } from "@playwright/test";
import { DIST, ROOT } from "./build";
import { listen } from "./listen";
import type { Model } from "./model";

export const BINARY = resolve(ROOT, process.env.TINY_HARNESS ?? "target/debug/tiny-harness");

const FILESYSTEM = `${ROOT}node_modules/@modelcontextprotocol/server-filesystem/dist/index.js`;

interface Options {
  /** Further sections of the configuration. */
  toml?: string;
  /** Offers `files__write_file` and the rest of the filesystem server. */
  tools?: boolean;
  /** The folder to serve under /ui. With `null`, the binary serves its own copy of the page. */
  ui?: string | null;
}

export class Harness {
  url = "";
  #process?: ChildProcess;

  constructor(
    readonly folder: string,
    readonly model: Model,
  ) {}

  async start({ toml = "", tools, ui = DIST }: Options = {}) {
    const { address, stop: release } = await listen();
    release();
    this.url = `http://${address}`;
    const quoted = JSON.stringify;
    mkdirSync(this.path("files"), { recursive: true });
    mkdirSync(this.path("help"));
    this.write("help/returns.md", "# Returns\n\nA damaged shelf is replaced within 30 days.\n");
    this.write(
      "tiny-harness.toml",
      `agent = { name = "Front desk" }
      model = { provider = "openai-compatible", name = "scripted", base_url = "${this.model.url}" }
      server = { bind = "${address}"${ui ? `, ui_dir = ${quoted(ui)}` : ""} }
      knowledge = { paths = ["help"] }
      ${tools ? `mcp.files = { command = "node", args = ${quoted([FILESYSTEM, this.path("files")])} }` : ""}
      ${toml}`,
    );
    await this.resume();
  }

  async resume() {
    const child = spawn(BINARY, ["serve"], {
      cwd: this.folder,
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.#process = child;
    let log = "";
    child.stderr.on("data", (chunk) => {
      log += chunk;
    });
    await once(child, "spawn");
    const readiness = () =>
      fetch(`${this.url}/readyz`).then(
        ({ status }) => status,
        () => log,
      );
    await expect.poll(readiness, { intervals: [25] }).toBe(200);
  }

  async stop(signal: "SIGTERM" | "SIGKILL" = "SIGTERM") {
    const child = this.#process;
    if (child?.exitCode === null && child.kill(signal)) await once(child, "exit");
    this.#process = undefined;
  }

  get page() {
    return `${this.url}/ui/?participant=alice`;
  }

  path(name: string) {
    return join(this.folder, name);
  }

  read(name: string) {
    return readFileSync(this.path(name), "utf8");
  }

  write(name: string, content: string) {
    writeFileSync(this.path(name), content);
  }

  createToken(participant: string) {
    const args = ["token", "create", "--participant", participant];
    return execFileSync(BINARY, args, { cwd: this.folder, encoding: "utf8", stdio: "pipe" }).trim();
  }
}
