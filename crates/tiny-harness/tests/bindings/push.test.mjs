// Push notifications, to receivers of our own on loopback.

import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { BINDINGS, connect, stateOf, textOf } from "./clients.mjs";
import { latch, listen, Scene, until } from "./scene.mjs";
import { checked } from "./schemas.mjs";

const ALLOWED = `push.allow = ["127.0.0.1"]`;
const SECRETS = { token: "a-token", authentication: { scheme: "Bearer", credentials: "a-secret" } };

/** `answer` gives each request's status. `story` is what the accepted ones told. */
async function receiver(t, answer = () => 200) {
  const [requests, story] = [[], []];
  const url = await listen(t, async (request, response) => {
    const { statusUpdate, artifactUpdate } = checked(await json(request));
    requests.push(request);
    const status = await answer(requests.length);
    const line = statusUpdate ? stateOf(statusUpdate) : textOf(artifactUpdate.artifact);
    if (status === 200 && line !== story.at(-1)) story.push(line);
    response.writeHead(status, { location: "/elsewhere" }).end();
  });
  return { url: `${url}/hook`, requests, story };
}

async function start(t, toml = ALLOWED, binding = undefined) {
  const scene = await Scene.start(t, { toml });
  return { scene, alice: await connect(scene, binding) };
}

const withWebhook = (config, fields) => ({
  configuration: { taskPushNotificationConfig: config },
  ...fields,
});

for (const binding of BINDINGS) {
  test(`over ${binding}, a participant keeps their own webhooks`, async (t) => {
    const { scene, alice } = await start(t, ALLOWED, binding);
    const { url } = await receiver(t);
    const { id: taskId } = await alice.send("/invite bob watcher");
    const bob = await connect(scene, binding, { "x-participant-id": "bob" });

    const named = await alice.hook({ taskId, id: "z: é/1", url, ...SECRETS });
    const unnamed = await alice.hook({ taskId, url });

    assert.deepEqual(named.authentication, { scheme: "Bearer" });
    assert.deepEqual(await alice.hooks(taskId), [unnamed, named]);
    assert.deepEqual(await bob.hooks(taskId), []);
    const key = { taskId, id: named.id, tenant: "" };
    assert.equal((await alice.sdk.getTaskPushNotificationConfig(key)).url, url);
    await assert.rejects(bob.sdk.getTaskPushNotificationConfig(key), { reason: "TASK_NOT_FOUND" });
    await alice.sdk.deleteTaskPushNotificationConfig(key);
    await alice.sdk.deleteTaskPushNotificationConfig(key);
    assert.deepEqual(await alice.hooks(taskId), [unnamed]);
  });
}

test("webhooks come in pages, and a task holds ten for a participant", async (t) => {
  const { alice } = await start(t);
  const { url } = await receiver(t);
  const { id: taskId } = await alice.send("Hi.");
  for (const id of "0123456789") await alice.hook({ taskId, id, url });

  await assert.rejects(alice.hook({ taskId, id: "one more", url }), /10 webhooks/);
  const page = await alice.hooks(taskId, { pageSize: 2, pageToken: "3" });
  assert.deepEqual(
    page.map(({ id }) => id),
    ["4", "5"],
  );
});

test("a webhook that comes with each message hears every turn once, with its credentials", async (t) => {
  const { scene, alice } = await start(t);
  const { url, requests, story } = await receiver(t);
  scene.model.will("One", ".").will("Two.");

  const task = await alice.send("First.", withWebhook({ url, ...SECRETS }));
  assert.equal(textOf(task.status.message), "One.");
  await (await alice.stream("Second.", withWebhook({ url, ...SECRETS }, { taskId: task.id })))
    .ended;
  await alice.cancel(task.id);

  await until(() => story.at(-1) === "CANCELED");
  const turn = (reply) => ["WORKING", reply, "WORKING", "INPUT_REQUIRED"];
  assert.deepEqual(story, [...turn("One."), ...turn("Two."), "CANCELED"]);
  const keys = requests.map(({ headers }) => headers["idempotency-key"]);
  assert.equal(new Set(keys).size, keys.length);
  assert.equal(requests[0].headers.authorization, "Bearer a-secret");
  assert.equal(requests[0].headers["x-a2a-notification-token"], "a-token");
});

test("a webhook that hangs holds up neither the task nor another, and none follows its deletion", async (t) => {
  const { alice } = await start(t);
  const { opened, open } = latch();
  const [slow, quick] = [await receiver(t, () => opened), await receiver(t)];
  const { id: taskId } = await alice.send("Hi.");
  const { id } = await alice.hook({ taskId, url: slow.url });
  await alice.hook({ taskId, url: quick.url });

  await alice.send("Again.", { taskId });
  await until(() => quick.story.at(-1) === "INPUT_REQUIRED" && slow.requests.length > 0);
  await alice.sdk.deleteTaskPushNotificationConfig({ taskId, id, tenant: "" });
  open(200);
  await alice.cancel(taskId);

  await until(() => quick.story.at(-1) === "CANCELED");
  assert.equal(slow.requests.length, 1);
});

test("what a webhook has refused is sent again, also after a crash", async (t) => {
  const { scene, alice } = await start(t);
  let status = 500;
  const { url, requests, story } = await receiver(t, () => status);
  await alice.send("Hi.", withWebhook({ url, ...SECRETS }));
  await until(() => requests.length === 2);

  await scene.crash();
  assert.doesNotMatch(scene.log, /a-secret|a-token|\/hook/);
  status = 200;
  await scene.restart();

  await until(() => story.at(-1) === "INPUT_REQUIRED");
  assert.deepEqual(story, ["WORKING", "Noted.", "WORKING", "INPUT_REQUIRED"]);
  assert.equal(requests[2].headers["idempotency-key"], requests[0].headers["idempotency-key"]);
});

test("a redirect is a failure, and a webhook that keeps failing is removed", async (t) => {
  const { alice } = await start(t, `${ALLOWED}\npush.attempts = 2`);
  const { url, requests } = await receiver(t, () => 307);

  const { id } = await alice.send("Hi.", withWebhook({ url }));

  await until(async () => (await alice.hooks(id)).length === 0);
  assert.deepEqual(
    requests.map((request) => request.url),
    ["/hook", "/hook"],
  );
});

test("a webhook that may not be reached is refused with its message", async (t) => {
  const { alice } = await start(t, "");
  const { url, requests } = await receiver(t);

  for (const [config, cause] of [
    [{ url }, /push\.allow/],
    [{ url: url.replace("127.0.0.1", "localhost") }, /push\.allow/],
    [{ url: url.replace("http", "ftp") }, /http or https/],
    [{ url: url.replace("//", "//user:password@") }, /authentication/],
    [{ url, token: "one\r\nx-two: 2" }, /HTTP header/],
  ]) {
    await assert.rejects(alice.send("Hi.", withWebhook(config)), cause);
  }
  assert.deepEqual([(await alice.list()).ids, requests], [[], []]);
});

test("with push off, the card says so and a webhook is refused", async (t) => {
  const { alice } = await start(t, `${ALLOWED}\npush.enabled = false`);
  const { url } = await receiver(t);

  assert.equal((await alice.sdk.getAgentCard()).capabilities.pushNotifications, false);
  const reason = "PUSH_NOTIFICATION_NOT_SUPPORTED";
  await assert.rejects(alice.send("Hi.", withWebhook({ url })), { reason });
});

test("a webhook ends with its owner's last token", async (t) => {
  const scene = await Scene.start(t, { toml: `${ALLOWED}\nauth.mode = "token"` });
  const as = (id) => connect(scene, undefined, { authorization: `Bearer ${scene.token(id)}` });
  const [alice, bob] = [await as("alice"), await as("bob")];
  const { url, requests } = await receiver(t);
  const { id: taskId } = await alice.send("/invite bob watcher");
  await bob.hook({ taskId, url });

  scene.revoke("bob");
  await alice.send("This is not for him.", { taskId });

  await until(() => scene.log.includes("no token left"));
  assert.equal(requests.length, 0);
});
