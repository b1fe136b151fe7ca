// One participant on the official A2A client, and one thread on the official AG-UI client.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import * as a2a from "@a2a-js/sdk";
import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from "@a2a-js/sdk/client";
import { HttpAgent } from "@ag-ui/client";
import { checked } from "./schemas.mjs";

const TRANSPORTS = { JSONRPC: JsonRpcTransportFactory, "HTTP+JSON": RestTransportFactory };
export const BINDINGS = Object.keys(TRANSPORTS);
export const ALICE = { "x-participant-id": "alice" };

export const textOf = ({ parts }) => parts.map(({ text = "" }) => text).join("");
export const stateOf = ({ status }) => status.state.replace("TASK_STATE_", "");

/** The params of SendMessage. `content` is text or one part. */
export function sendParams(content, { configuration, ...fields } = {}) {
  const parts = [typeof content === "string" ? { text: content } : content];
  return {
    message: { messageId: randomUUID(), role: "ROLE_USER", parts, ...fields },
    configuration,
  };
}

/** It takes and returns the JSON forms, and checks each answer against our extensions' schemas. */
export async function connect({ url }, binding = "JSONRPC", headers = ALICE) {
  const fetchImpl = (target, init) =>
    fetch(target, { ...init, headers: [...new Headers(init.headers), ...Object.entries(headers)] });
  const transports = [new TRANSPORTS[binding]({ fetchImpl })];
  const sdk = await new ClientFactory({ transports }).createFromUrl(url);
  const task = (answer) => checked({ task: a2a.Task.toJSON(answer) }).task;
  const sent = (...args) => a2a.SendMessageRequest.fromJSON(sendParams(...args));
  const Config = a2a.TaskPushNotificationConfig;
  return {
    sdk,
    send: async (...args) => task(await sdk.sendMessage(sent(...args))),
    stream: (...args) => follow(sdk.sendMessageStream(sent(...args))),
    watch: (id) => follow(sdk.resubscribeTask(a2a.SubscribeToTaskRequest.fromJSON({ id }))),
    get: async (id, more) => task(await sdk.getTask(a2a.GetTaskRequest.fromJSON({ id, ...more }))),
    cancel: async (id) => task(await sdk.cancelTask(a2a.CancelTaskRequest.fromJSON({ id }))),
    async list(filters = {}) {
      const page = await sdk.listTasks(a2a.ListTasksRequest.fromJSON(filters));
      return { ...page, tasks: page.tasks.map(task), ids: page.tasks.map(({ id }) => id) };
    },
    hook: async (config) =>
      Config.toJSON(await sdk.createTaskPushNotificationConfig(Config.fromJSON(config))),
    async hooks(taskId, more) {
      const request = a2a.ListTaskPushNotificationConfigsRequest.fromJSON({ taskId, ...more });
      const page = await sdk.listTaskPushNotificationConfig(request);
      return page.configs.map(Config.toJSON);
    },
  };
}

/** Resolves at a stream's snapshot. `events` grows, and `ended` resolves with all of them. */
async function follow(stream) {
  const read = (event) => checked(a2a.StreamResponse.toJSON(event));
  const events = [read((await stream.next()).value)];
  const ended = (async () => {
    for await (const event of stream) events.push(read(event));
    return events;
  })();
  // A stream that nobody awaits is cut when its test ends.
  ended.catch(() => {});
  return { task: events[0].task, events, ended };
}

export class Thread extends HttpAgent {
  /** The events of the newest run. */
  events = [];

  constructor({ url }, { headers = ALICE, ...config } = {}) {
    super({ url: `${url}/ag-ui`, headers, ...config });
  }

  say(content, parameters) {
    this.addMessage({ id: randomUUID(), role: "user", content });
    return this.go(parameters);
  }

  resume(...answers) {
    const entry = (payload, at) => ({
      interruptId: this.pendingInterrupts[at].id,
      ...(payload ? { status: "resolved", payload } : { status: "cancelled" }),
    });
    return this.go({ resume: answers.map(entry) });
  }

  /** The same thread on a screen that holds only `initialMessages`. */
  elsewhere(initialMessages = []) {
    const config = { threadId: this.threadId, headers: this.headers, initialMessages };
    return new Thread({ url: new URL(this.url).origin }, config);
  }

  get transcript() {
    const texts = this.messages.filter(({ role, toolCalls }) => role !== "activity" && !toolCalls);
    return texts.map(({ role, content }) => `${role}: ${content}`);
  }

  async go(parameters = {}) {
    const events = [];
    this.events = events;
    await this.runAgent(parameters, { onEvent: ({ event }) => void events.push(event) });
    // The client takes a stream that merely stops for a success.
    const end = events.at(-1);
    const of = (...types) => events.filter(({ type }) => types.includes(type));
    assert.deepEqual(of("RUN_FINISHED", "RUN_ERROR"), [end]);
    const text = of("TEXT_MESSAGE_CONTENT").map(({ delta }) => delta);
    return { events, end, of, text: text.join(""), taskId: events[0].metadata?.taskId };
  }
}
