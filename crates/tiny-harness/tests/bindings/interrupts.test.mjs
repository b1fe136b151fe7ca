// Confirmations and questions over AG-UI.

import assert from "node:assert/strict";
import { test } from "node:test";
import { connect, Thread } from "./clients.mjs";
import { call, Scene, until, writeFile } from "./scene.mjs";

const YES = { approved: true };
const resolved = ({ id }, payload) => ({ interruptId: id, status: "resolved", payload });

/** A thread whose model has proposed to write each of `names`. */
async function proposing(t, ...names) {
  const scene = await Scene.start(t, { tools: true });
  const thread = new Thread(scene);
  scene.model.will(...names.map((name) => writeFile(scene.path(name))));
  const run = await thread.say("Write it down.");
  return { scene, model: scene.model, thread, run, interrupts: run.end.outcome.interrupts };
}

/** The status on each confirmation's card. */
const statuses = ({ messages }) =>
  messages
    .filter(({ role }) => role === "activity")
    .map(({ content }) => content.a2ui_operations[1].updateDataModel.value.status);

test("a write waits for its approval, runs with the edits, and never shows its token", async (t) => {
  const { scene, thread, run, interrupts } = await proposing(t, "a.txt");
  const overA2a = JSON.stringify(await (await connect(scene)).get(run.taskId));
  const [, token] = overA2a.match(/"token":"([^"]+)"/);
  assert.equal(interrupts[0].toolCallId, run.of("TOOL_CALL_START")[0].toolCallId);
  assert.deepEqual([scene.read("a.txt"), statuses(thread)], [undefined, ["pending"]]);

  const next = await thread.resume({ ...YES, editedArgs: { content: "Bent shelf" } });

  assert.deepEqual([scene.read("a.txt"), statuses(thread)], ["Bent shelf", ["committed"]]);
  assert.deepEqual([next.text, next.of("TOOL_CALL_START")], ["Noted.", []]);
  assert.match(next.of("TOOL_CALL_RESULT")[0].content, /^Successfully wrote/);
  const sent = JSON.stringify([run.events, next.events]);
  assert.ok(!sent.includes(token) && !sent.includes("Button"));
});

test("a missing, partial or invalid resume changes nothing", async (t) => {
  const { scene, model, thread, interrupts } = await proposing(t, "a.txt", "b.txt");
  const [a, b] = interrupts;

  const missing = await thread.elsewhere().say("Yes.");
  assert.deepEqual([missing.end.code, missing.end.metadata], ["resume_required", { interrupts }]);
  for (const [resume, cause] of [
    [[resolved(a, YES)], /each open interrupt/],
    [[resolved(a, YES), resolved(b, { approved: "yes" })], /must be/],
    [[resolved(a, YES), resolved(b, { ...YES, editedArgs: { mode: 1 } })], /mode/],
    [[resolved(a, YES), resolved(b, YES), resolved({ id: "other" }, YES)], /no interrupt/],
    [[resolved(a, YES), resolved(b, YES), resolved({ id: "question-0" }, YES)], /no interrupt/],
    [[resolved(a, YES), resolved(b, YES), resolved(a, { approved: false })], /twice/],
  ]) {
    const { end } = await thread.elsewhere().go({ resume });
    assert.equal(end.type, "RUN_ERROR");
    assert.match(end.message, cause);
  }
  const userAction = { name: "go", surfaceId: "nowhere", sourceComponentId: "go", context: {} };
  const withBadAction = await thread.elsewhere().go({
    resume: [resolved(a, YES), resolved(b, YES)],
    forwardedProps: { a2uiAction: { userAction } },
  });
  assert.equal(withBadAction.end.type, "RUN_ERROR");
  assert.deepEqual([scene.read("a.txt"), model.requests.length], [undefined, 1]);

  await thread.resume(YES, undefined);
  assert.deepEqual(statuses(thread), ["committed", "dismissed"]);
  assert.equal(scene.read("b.txt"), undefined);
});

test("the same resume from two screens writes once, and each learns the outcome", async (t) => {
  const { model, thread, interrupts } = await proposing(t, "a.txt");
  const resume = [resolved(interrupts[0], YES)];
  const screens = [1, 2, 3].map(() => thread.elsewhere(thread.messages));

  const runs = await Promise.all(screens.slice(1).map((screen) => screen.go({ resume })));
  runs.push(await screens[0].go({ resume: [resolved(interrupts[0], { approved: false })] }));

  for (const { end, of } of runs) {
    assert.deepEqual([end.outcome, of("TOOL_CALL_RESULT").length], [{ type: "success" }, 1]);
  }
  assert.deepEqual(screens.flatMap(statuses), ["committed", "committed", "committed"]);
  assert.equal(model.requests.length, 2);
});

test("a proposal outlives a crash, and one of an ended task can still be resumed", async (t) => {
  const { scene, model, thread, run } = await proposing(t, "a.txt");
  await scene.crash();
  await scene.restart();
  model.will(writeFile(scene.path("b.txt")));
  await thread.resume(YES);
  await (await connect(scene)).cancel(run.taskId);

  const { end } = await thread.resume(YES);

  assert.deepEqual(end.outcome, { type: "cancelled" });
  assert.deepEqual(statuses(thread), ["committed", "dismissed"]);
  assert.deepEqual([scene.read("a.txt"), scene.read("b.txt")], ["Cracked shelf", undefined]);
});

test("a dismissal and a new message are one turn", async (t) => {
  const { model, thread } = await proposing(t, "a.txt");
  thread.addMessage({ id: "instead", role: "user", content: "Call me instead." });

  await thread.resume(undefined);

  assert.deepEqual([statuses(thread), model.requests.length], [["dismissed"], 2]);
  assert.match(model.lastPrompt, /Not run.*Call me instead/);
});

test("an agent's credential cannot approve", async (t) => {
  const scene = await Scene.start(t, { toml: `auth.mode = "token"`, tools: true });
  const headers = { authorization: `Bearer ${scene.token("robot", "--agent")}` };
  const thread = new Thread(scene, { headers });
  scene.model.will(writeFile(scene.path("a.txt")));
  await thread.say("Write it down.");

  assert.match((await thread.resume(YES)).end.message, /only a person/);
  assert.equal(scene.read("a.txt"), undefined);
});

test("a question is an interrupt, and its answer goes to the model", async (t) => {
  const scene = await Scene.start(t);
  const thread = new Thread(scene);
  const ask = call("ask_participant", { question: "Which colour?", options: ["Oak", "Ash"] });
  scene.model.will(ask).will("Ash it is.").will(ask);

  const [interrupt] = (await thread.say("A shelf.")).end.outcome.interrupts;

  assert.deepEqual([interrupt.reason, interrupt.message], ["input_required", "Which colour?"]);
  assert.equal((await thread.resume({ answer: 7 })).end.type, "RUN_ERROR");
  assert.equal((await thread.resume({ answer: "Ash" })).text, "Ash it is.");
  assert.equal(scene.model.requests.at(-1).messages.at(-1).content, "Ash");

  await thread.say("Another.");
  assert.deepEqual((await thread.resume(undefined)).end.outcome, { type: "success" });
  assert.equal((await thread.say("Neither.")).text, "Noted.");
});

test("one resume answers a write and a question of the same round", async (t) => {
  const scene = await Scene.start(t, { tools: true });
  const thread = new Thread(scene);
  scene.model.will(writeFile(scene.path("a.txt")), call("ask_participant", { question: "Name?" }));
  await thread.say("Write it down.");

  const { end } = await thread.resume(YES, { answer: "Oak shelf" });

  assert.deepEqual([end.outcome, statuses(thread)], [{ type: "success" }, ["committed"]]);
  assert.match(scene.model.lastPrompt, /Successfully wrote.*Oak shelf/);
});

test("a sub-task's write is answered on its parent's thread", async (t) => {
  const scene = await Scene.start(t, { tools: true });
  const thread = new Thread(scene);
  const byRole = (prompt) =>
    prompt.includes('spawn_subtask","arg') ? "Started." : writeFile(scene.path("a.txt"));
  scene.model
    .will(call("spawn_subtask", { name: "file", goal: "File it." }))
    .will(byRole)
    .will(byRole);
  await thread.say("Have it filed.");
  // The first run may end before the sub-task proposes, and then a later one is told of it.
  const { metadata, outcome } = await until(async () => {
    const { end } = await thread.elsewhere().go();
    return end.outcome?.type !== "success" && end;
  });
  const [interrupt] = (metadata ?? outcome).interrupts;
  assert.equal(interrupt.metadata.arguments.path, scene.path("a.txt"));

  const { of } = await thread.go({ resume: [resolved(interrupt, YES)] });

  assert.equal(scene.read("a.txt"), "Cracked shelf");
  const result = of("TOOL_CALL_RESULT").find(
    ({ toolCallId }) => toolCallId === interrupt.toolCallId,
  );
  assert.equal(JSON.parse(result.content).status, "committed");
  assert.deepEqual(statuses(thread), ["committed"]);
});
