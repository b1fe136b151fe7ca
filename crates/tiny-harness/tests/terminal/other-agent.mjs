// An agent on the official JavaScript SDK, with none of tiny-harness's extensions. It prints its URL.

import { randomUUID } from "node:crypto";
import * as a2a from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";

/** Asks a question if it is told to; otherwise it echoes in two chunks and completes the task. */
async function execute({ taskId, contextId, task, userMessage }, bus) {
  const said = a2a.Message.toJSON(userMessage).parts[0].text;
  const ids = { taskId, contextId };
  const report = (state, text) => {
    const message = { ...ids, messageId: randomUUID(), role: "ROLE_AGENT", parts: [{ text }] };
    const update = { ...ids, status: { state, message } };
    bus.publish(AgentEvent.statusUpdate(a2a.TaskStatusUpdateEvent.fromJSON(update)));
  };
  const close = (state, text) => {
    report(state, text);
    bus.finished();
  };
  const write = (part, append) => {
    const update = { ...ids, append, artifact: { artifactId: "answer", parts: [part] } };
    bus.publish(AgentEvent.artifactUpdate(a2a.TaskArtifactUpdateEvent.fromJSON(update)));
  };

  const status = { state: "TASK_STATE_WORKING" };
  bus.publish(AgentEvent.task(task ?? a2a.Task.fromJSON({ id: taskId, contextId, status })));
  if (said === "Ask me") return close("TASK_STATE_INPUT_REQUIRED", "Which colour?");
  if (said === "Think") report("TASK_STATE_WORKING", "One moment.");
  write({ text: "You said: " }, false);
  write({ text: said }, true);
  write({ url: "https://example.com/receipt.pdf", mediaType: "application/pdf" }, true);
  close("TASK_STATE_COMPLETED", `You said: ${said}`);
}

const app = express();
const server = app.listen(0, "127.0.0.1", () => {
  const url = `http://127.0.0.1:${server.address().port}`;
  const card = a2a.AgentCard.fromJSON({
    name: "Echo",
    description: "Says it back",
    supportedInterfaces: [
      { url: `${url}/a2a`, protocolBinding: "JSONRPC", protocolVersion: "1.0" },
    ],
    capabilities: { streaming: true },
  });
  const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), { execute });
  app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }));
  app.use("/a2a", jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
  console.log(url);
});
