// The smallest client that the official packages make, with the untouched basic catalog. It sends
// `?say=`, draws the cards that come back, and sends their actions.

import { SendMessageRequest } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";
import { A2uiSurface, basicCatalog } from "@a2ui/react/v0_9";
import { MessageProcessor } from "@a2ui/web_core/v0_9";
import { createElement } from "react";
import { createRoot } from "react-dom/client";

const A2UI = "application/a2ui+json";
const client = await new ClientFactory().createFromUrl(location.origin);
const root = createRoot(document.getElementById("root"));

async function send(part, taskId) {
  const processor = new MessageProcessor([basicCatalog], (action) =>
    send({ mediaType: A2UI, data: [{ version: "v0.9", action }] }, task.id),
  );
  const metadata = {
    participant_id: "alice",
    a2uiClientCapabilities: processor.getClientCapabilities(),
  };
  const message = {
    messageId: crypto.randomUUID(),
    taskId,
    role: "ROLE_USER",
    parts: [part],
    metadata,
  };
  const task = await client.sendMessage(SendMessageRequest.fromJSON({ message }));
  for (const { mediaType, content } of task.artifacts.flatMap(({ parts }) => parts)) {
    if (mediaType === A2UI) processor.processMessages(content.value);
  }
  const surfaces = [...processor.model.surfacesMap.values()];
  root.render(surfaces.map((surface) => createElement(A2uiSurface, { key: surface.id, surface })));
}

await send({ text: new URLSearchParams(location.search).get("say") });
