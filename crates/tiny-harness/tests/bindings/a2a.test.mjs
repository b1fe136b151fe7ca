// A2A's operations from the official JavaScript client, the same over each binding.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { BINDINGS, connect, stateOf, textOf } from "./clients.mjs";
import { call, card, latch, Scene, until, writeFile } from "./scene.mjs";
import { checkCard, STATUS, TASK, X } from "./schemas.mjs";

const MIB = 1 << 20;
const bytes = (value) => Buffer.byteLength(JSON.stringify(value));
const artifacts = (events) => events.flatMap(({ artifactUpdate }) => artifactUpdate ?? []);
const refused = (promise, reason) => assert.rejects(promise, { reason });

for (const binding of BINDINGS) {
  const start = async (t, options) => {
    const scene = await Scene.start(t, options);
    return { scene, model: scene.model, alice: await connect(scene, binding) };
  };

  describe(binding, () => {
    test("a stream and a watcher get the same events, and a send ends where it parks", async (t) => {
      const { model, alice } = await start(t);
      model.will("Hello.").will("On ", "Tuesday.");
      const { id, status } = await alice.send("Good morning.");
      assert.equal(textOf(status.message), "Hello.");
      const watcher = await alice.watch(id);

      const [snapshot, ...events] = await (await alice.stream("When?", { taskId: id })).ended;

      assert.equal(stateOf(snapshot.task), "WORKING");
      assert.deepEqual(snapshot.task.history.map(textOf), ["Good morning.", "Hello.", "When?"]);
      const chunks = artifacts(events).map((it) => [
        textOf(it.artifact),
        !!it.append,
        !!it.lastChunk,
      ]);
      assert.deepEqual(chunks, [
        ["On ", false, false],
        ["Tuesday.", true, false],
        ["", true, true],
      ]);
      assert.equal(events.at(-1).statusUpdate.metadata[STATUS].sub_state, "awaiting-next-message");
      assert.equal(stateOf(await alice.cancel(id)), "CANCELED");
      assert.deepEqual((await watcher.ended).slice(-events.length - 1, -1), events);
    });

    test("returnImmediately answers while the turn runs", async (t) => {
      const { model, alice } = await start(t);
      const { opened, open } = latch();
      model.will(opened, "Done.");

      const task = await alice.send("Go.", { configuration: { returnImmediately: true } });

      assert.equal(stateOf(task), "WORKING");
      open();
      await until(async () => stateOf(await alice.get(task.id)) === "INPUT_REQUIRED");
    });

    test("historyLength keeps the newest messages", async (t) => {
      const { alice } = await start(t);
      const { id } = await alice.send("One.");
      const history = (task) => (task.history ?? []).map(textOf);

      const sent = await alice.send("Two.", { taskId: id, configuration: { historyLength: 2 } });

      assert.deepEqual(history(sent), ["Two.", "Noted."]);
      assert.deepEqual(history(await alice.get(id, { historyLength: 0 })), []);
      assert.equal(history(await alice.get(id, { historyLength: 99 })).length, 4);
      assert.deepEqual(history((await alice.list({ historyLength: 1 })).tasks[0]), ["Noted."]);
      await refused(alice.get(id, { historyLength: -1 }), "INVALID_PARAMS");
    });

    test("ListTasks filters, and its pages hold each task once, newest first", async (t) => {
      const { scene, alice } = await start(t);
      const ids = [];
      for (const contextId of "ababa") ids.unshift((await alice.send("Hi.", { contextId })).id);
      await (await connect(scene, binding, { "x-participant-id": "bob" })).send("Mine.");

      const pages = [];
      do pages.push(await alice.list({ pageSize: 2, pageToken: pages.at(-1)?.nextPageToken }));
      while (pages.at(-1).nextPageToken);
      assert.deepEqual(
        pages.map((page) => [page.totalSize, ...page.ids]),
        [ids.slice(0, 2), ids.slice(2, 4), ids.slice(4)].map((some) => [5, ...some]),
      );
      assert.deepEqual((await alice.list({ contextId: "b" })).ids, [ids[1], ids[3]]);

      const { status } = await alice.cancel(ids[4]);
      assert.deepEqual((await alice.list({ status: "TASK_STATE_CANCELED" })).ids, [ids[4]]);
      assert.deepEqual((await alice.list({ status: "TASK_STATE_REJECTED" })).ids, []);
      assert.deepEqual((await alice.list({ statusTimestampAfter: status.timestamp })).ids, [
        ids[4],
      ]);
      assert.equal(pages[0].tasks[0].artifacts, undefined);
      const [full] = (await alice.list({ includeArtifacts: true })).tasks;
      assert.deepEqual(full.artifacts.map(textOf), ["Noted."]);
      await refused(alice.list({ pageSize: 101 }), "INVALID_PARAMS");
      await refused(alice.list({ pageToken: "nonsense" }), "INVALID_PARAMS");
    });

    test("each refusal reaches the client as its own error", async (t) => {
      const { scene, alice } = await start(t);
      const bob = await connect(scene, binding, { "x-participant-id": "bob" });
      const { id } = await alice.send("Hi.");

      await refused(alice.get("no-such-task"), "TASK_NOT_FOUND");
      for (const operation of [bob.get, bob.cancel, bob.watch, bob.hooks]) {
        await refused(operation(id), "TASK_NOT_FOUND");
      }
      await refused(alice.send({ raw: "AAAA" }), "CONTENT_TYPE_NOT_SUPPORTED");
      await refused(alice.send("Hi.", { taskId: id, contextId: "another" }), "INVALID_PARAMS");
      await alice.cancel(id);
      await refused(alice.cancel(id), "TASK_NOT_CANCELABLE");
      await refused(alice.send("Hi.", { taskId: id }), "UNSUPPORTED_OPERATION");
      await refused(alice.watch(id), "UNSUPPORTED_OPERATION");
    });

    test("no event passes 1 MiB and no snapshot 3 MiB, and nothing is lost", async (t) => {
      const { model, alice } = await start(t);
      const long = '"é\n'.repeat(MIB / 2);
      const rows = Array.from({ length: 12_000 }, (_, at) => `${at} ${"x".repeat(90)}`);
      const messages = card("big", [{ id: "root", component: "Text", text: "Rows" }]);
      messages.push({ version: "v0.9", updateDataModel: { surfaceId: "big", value: { rows } } });
      const { id } = await alice.send("Hi.");
      model.will(long, call("emit_ui", { messages }));

      const [, ...events] = await (await alice.stream("All of it.", { taskId: id })).ended;

      assert.ok(Math.max(...events.map(bytes)) <= MIB);
      const pieces = (name) => artifacts(events).filter((it) => it.artifact.artifactId === name);
      assert.ok(
        pieces("reply-2")
          .map((it) => textOf(it.artifact))
          .join("") === long,
      );
      assert.ok(JSON.stringify(pieces("ui-big")).includes(rows.at(-1)));
      const { task } = await alice.watch(id);
      const hasReply = ({ artifactId }) => artifactId === "reply-2";
      assert.ok(bytes(task) <= 3 * MIB);
      assert.ok(task.metadata[X].order.some(hasReply) && !task.artifacts.some(hasReply));
      assert.ok(textOf((await alice.get(id)).artifacts.find(hasReply)) === long);
    });

    test("the extended card needs a credential, and names its holder", async (t) => {
      const scene = await Scene.start(t, { toml: `auth.mode = "token"` });
      const headers = { authorization: `Bearer ${scene.token("alice")}` };

      const extended = await (await connect(scene, binding, headers)).sdk.getAgentCard();

      checkCard(extended);
      const { params } = extended.capabilities.extensions.find(({ uri }) => uri === X);
      assert.equal(params.participant, "alice");
      await assert.rejects((await connect(scene, binding, {})).sdk.getAgentCard());
    });
  });
}

test("a task that uses every extension keeps to their schemas", async (t) => {
  const files = { "help/returns.md": "# Returns\n\nA damaged shelf is replaced in 30 days.\n" };
  const scene = await Scene.start(t, { toml: `knowledge.paths = ["help"]`, files, tools: true });
  const alice = await connect(scene);
  const steps = [{ name: "look" }, { name: "file", depends_on: ["look"] }];
  scene.model
    .will(call("create_plan", { steps }), call("search_knowledge", { query: "damaged shelf" }))
    .will(call("complete_step", { step: "look", output: "found" }))
    .will("In 30 days [1].")
    .will(401)
    .will(call("spawn_subtask", { name: "aside", goal: "Check." }), writeFile("ticket.txt"));

  const { id, status } = await alice.send("My shelf is damaged.");
  const watcher = await alice.watch(id);
  const failed = await alice.send("And?", { taskId: id });
  await alice.send("File it.", { taskId: id });
  const { metadata } = await alice.cancel(id);
  await watcher.ended;

  checkCard(await alice.sdk.getAgentCard());
  assert.match(status.message.metadata[X].citations[0].source, /returns\.md/);
  assert.equal(failed.status.message.metadata[X].error, "model_unauthorized");
  assert.equal(metadata[TASK].plan.steps[0].output, "found");
  const child = await alice.get(metadata[TASK].sub_tasks[0].task_id);
  assert.deepEqual(child.metadata[TASK].parent_tasks, [{ task_id: id }]);
});
