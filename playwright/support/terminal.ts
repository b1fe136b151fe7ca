// The real TUI, in a tmux server of its own.

import { execFileSync } from "node:child_process";
import { expect } from "@playwright/test";
import { BINARY, type Harness } from "./harness";

export class Terminal {
  #isRunning = false;

  constructor(private readonly harness: Harness) {}

  async open(task: string) {
    this.close();
    const options = ["--url", this.harness.url, "--participant", "alice", "--task", task];
    this.#tmux("new-session", "-d", "-x", "160", "-y", "60", BINARY, "tui", ...options);
    this.#isRunning = true;
    await this.shows("Enter to send as alice");
  }

  close() {
    if (this.#isRunning) this.#tmux("kill-session");
    this.#isRunning = false;
  }

  shows(text: string) {
    return expect.poll(() => this.#screen()).toContain(text);
  }

  async say(text: string) {
    this.#tmux("send-keys", "-l", text);
    await this.shows(text);
    this.press("Enter");
  }

  /** Presses a key by its tmux name, such as `C-d`. */
  press(key: string) {
    this.#tmux("send-keys", key);
  }

  /** Clicks `label` on the first line that also has `neighbour`. */
  async click(label: string, neighbour: string) {
    await this.shows(neighbour);
    const lines = this.#screen().split("\n");
    const row = lines.findIndex((line) => line.includes(label) && line.includes(neighbour));
    const pointer = `\x1b[<0;${lines[row].indexOf(label) + 2};${row + 1}`;
    this.#tmux("send-keys", "-l", `${pointer}M${pointer}m`);
  }

  #screen() {
    return this.#tmux("capture-pane", "-p");
  }

  #tmux(...args: string[]) {
    const server = ["-u", "-S", this.harness.path("tmux"), "-f", "/dev/null"];
    return execFileSync("tmux", [...server, ...args], { encoding: "utf8" });
  }
}
