// The streams that the terminal's renderer replays too.

import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Replay } from "./replay";

const FOLDER = new URL("../../../fixtures/fold/", import.meta.url);

test.each(readdirSync(FOLDER).filter((name) => name.endsWith(".json")))("%s", async (name) => {
  const fixture = JSON.parse(readFileSync(new URL(name, FOLDER), "utf8"));
  const replay = new Replay();
  for (const { event, input } of fixture.steps) {
    if (event) replay.event(event);
    else replay.input(input, input.value);
  }
  const actions = [];
  for (const expected of fixture.expect.actions) {
    const sent = await replay.press(expected);
    actions.push({
      scope: expected.scope,
      surface: sent?.surfaceId,
      component: sent?.sourceComponentId,
      name: sent?.name,
      context: sent?.context,
    });
  }
  expect({
    state: replay.view.state,
    subState: replay.view.subState ?? null,
    transcript: replay.transcript,
    values: fixture.expect.values.map((place) => ({
      ...place,
      value: replay.value(place, place.property),
    })),
    actions,
  }).toEqual(fixture.expect);
});
