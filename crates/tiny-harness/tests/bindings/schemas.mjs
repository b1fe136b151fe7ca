// Holds whatever the server sends under an extension's key to that extension's published schema.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";
import { ROOT } from "./scene.mjs";

export const X = "urn:tiny-harness:activity:v1";
export const TASK = "io.github.madarauchiha-314.tiny-harness/task";
export const STATUS = "io.github.madarauchiha-314.tiny-harness/status";

const ajv = new Ajv();
for (const name of ["task", "status", "commands", "activity"]) {
  ajv.addSchema(JSON.parse(readFileSync(`${ROOT}schemas/extensions/${name}.json`)));
}

function check(name, value, place) {
  const id = `urn:tiny-harness:schema:${name}:v1${place ? `#/$defs/${place}` : ""}`;
  if (value === undefined || ajv.validate(id, value)) return;
  assert.fail(`${id}: ${ajv.errorsText()} in ${JSON.stringify(value)}`);
}

function checkMetadata({ metadata = {}, status, history = [] }, place) {
  check("task", metadata[TASK]);
  check("status", metadata[STATUS]);
  check("activity", metadata[X], place);
  for (const message of [...history, status.message, metadata[X]?.message]) {
    check("activity", message?.metadata?.[X], "message");
  }
}

/** Checks a StreamResponse, and returns it. */
export function checked(event) {
  if (event.task) checkMetadata(event.task, "task");
  if (event.statusUpdate) checkMetadata(event.statusUpdate, "update");
  return event;
}

export function checkCard({ capabilities: { extensions } }) {
  check("activity", extensions.find(({ uri }) => uri === X).params, "card");
  check("commands", extensions.find(({ uri }) => uri.endsWith("/commands/v1")).params);
}
