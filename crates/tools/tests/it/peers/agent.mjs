// An A2A agent on the official SDK. A goal's text picks what it does. It prints its port, and with
// --polled it does not stream.

import { randomUUID } from "node:crypto";
import {
  AgentCard,
  Message,
  Task,
  TaskArtifactUpdateEvent,
  TaskStatusUpdateEvent,
} from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";

const STATUS = "io.github.madarauchiha-314.tiny-harness/status";
const PARKED = { confirm: "awaiting-confirmation", chat: "awaiting-next-message" };
const held = new Map();
const words = (text) => ({ messageId: randomUUID(), role: "ROLE_AGENT", parts: [{ text }] });

function report(bus, ids, state, text) {
  const status = { state: `TASK_STATE_${state}`, message: text && words(text) };
  bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ ...ids, status })));
}

async function execute({ taskId, contextId, task, userMessage }, bus) {
  const ids = { taskId, contextId };
  const goal = userMessage.parts[0].content.value;
  if (goal === "greet") return bus.publish(AgentEvent.message(Message.fromJSON(words("Hello."))));

  const status = { state: "TASK_STATE_WORKING" };
  const metadata = PARKED[goal] && { [STATUS]: { sub_state: PARKED[goal] } };
  bus.publish(AgentEvent.task(task ?? Task.fromJSON({ id: taskId, contextId, status, metadata })));
  if (goal === "ask") return report(bus, ids, "INPUT_REQUIRED", "Which wood?");
  if (PARKED[goal]) return report(bus, ids, "INPUT_REQUIRED", "Over to you.");
  if (goal === "fail") return report(bus, ids, "FAILED", "Out of stock.");
  if (goal === "hold") {
    const canceled = await new Promise((release) => held.set(taskId, release));
    if (canceled) return report(bus, ids, "CANCELED");
  }
  for (const [index, text] of ["You said ", goal].entries()) {
    const artifact = { artifactId: "answer", parts: [{ text }] };
    const update = TaskArtifactUpdateEvent.fromJSON({ ...ids, artifact, append: index > 0 });
    bus.publish(AgentEvent.artifactUpdate(update));
  }
  report(bus, ids, "COMPLETED");
}

const app = express();
const server = app.listen(0, "127.0.0.1", () => {
  const { port } = server.address();
  const url = `http://127.0.0.1:${port}/rpc`;
  const card = AgentCard.fromJSON({
    name: "Workshop",
    supportedInterfaces: [{ url, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
    capabilities: { streaming: !process.argv.includes("--polled") },
  });
  const executor = { execute, cancelTask: async (taskId) => held.get(taskId)(true) };
  const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);

  app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }));
  app.use("/rpc", jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
  app.post("/cut-and-release", (_, response) => {
    response.end(() => {
      server.closeAllConnections();
      for (const release of held.values()) release(false);
    });
  });
  console.log(port);
});
