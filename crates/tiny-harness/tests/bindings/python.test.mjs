// The official Python client, installed once into the build directory.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { BINDINGS } from "./clients.mjs";
import { ROOT, Scene } from "./scene.mjs";

const run = promisify(execFile);
const VENV = join(process.env.CARGO_TARGET_TMPDIR ?? join(ROOT, "target/tmp"), "a2a-sdk-1.4.1");
const PYTHON = join(VENV, "bin/python");

await run(PYTHON, ["-c", "import a2a.client"]).catch(async () => {
  await run("python3", ["-m", "venv", VENV]);
  await run(PYTHON, ["-m", "pip", "install", "a2a-sdk==1.4.1"]);
});

for (const binding of BINDINGS) {
  test(`the Python client holds a conversation over ${binding}`, async (t) => {
    const { url, model } = await Scene.start(t);
    model.will("Hello.").will("On ", "Tuesday.");

    const { stdout } = await run(PYTHON, [
      new URL("client.py", import.meta.url).pathname,
      url,
      binding,
    ]);

    assert.deepEqual(JSON.parse(stdout), {
      answer: "Hello.",
      chunks: ["On ", "Tuesday.", ""],
      history: ["When?", "On Tuesday."],
      listed: 1,
      watched: "TASK_STATE_CANCELED",
      errors: ["TaskNotCancelableError", "TaskNotFoundError"],
    });
  });
}
