// The JS peer: a durable agent on the official SDK that answers "N" with N chunks.
// Usage: node peer.mjs ADDRESS. It keeps peer.db in the working folder.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { AgentCard, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler } from "@a2a-js/sdk/server";
import { DatabaseTaskStore } from "@a2a-js/sdk/server/database";
import { agentCardHandler, jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import Database from "better-sqlite3";
import express from "express";
import { Kysely, SqliteDialect } from "kysely";

const url = new URL(`http://${process.argv[2]}/`);

const migrate = fileURLToPath(new URL("node_modules/.bin/a2a-db", import.meta.url));
execFileSync(process.execPath, [migrate, "upgrade", "--url", "sqlite:peer.db"]);
const database = new Database("peer.db");
database.pragma("journal_mode = WAL");
database.pragma("synchronous = FULL");
const store = new DatabaseTaskStore(new Kysely({ dialect: new SqliteDialect({ database }) }));

async function execute({ taskId, contextId, userMessage }, bus) {
  const count = Number(userMessage.parts[0].content.value);
  const working = { state: "TASK_STATE_WORKING" };
  bus.publish(AgentEvent.task(Task.fromJSON({ id: taskId, contextId, status: working })));
  for (let index = 0; index < count; index++) {
    const text = (index % 65_536).toString(16).padStart(4, "0");
    const update = TaskArtifactUpdateEvent.fromJSON({
      taskId,
      contextId,
      artifact: { artifactId: "reply", name: "reply", parts: [{ text }] },
      append: index > 0,
      lastChunk: index + 1 === count,
    });
    bus.publish(AgentEvent.artifactUpdate(update));
  }
  const parked = { taskId, contextId, status: { state: "TASK_STATE_INPUT_REQUIRED" } };
  bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON(parked)));
}

const card = AgentCard.fromJSON({
  name: "JS peer",
  supportedInterfaces: [{ url: url.href, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
  capabilities: { streaming: true },
});
const requestHandler = new DefaultRequestHandler(card, store, { execute, cancelTask() {} });

express()
  .set("etag", false)
  .use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }))
  .use(jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }))
  .listen(Number(url.port), url.hostname);
