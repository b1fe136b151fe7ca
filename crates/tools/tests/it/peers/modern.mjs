// An HTTP server of MCP's 2026-07-28 revision, which has no `initialize`. It wants the bearer token
// in its first argument, and prints its port.

import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const VERSION = "2026-07-28";
const complete = { resultType: "complete", ttlMs: 3_600_000, cacheScope: "private" };
const tools = [{ name: "headers", inputSchema: { type: "object" } }];
let announce;

function listen(id, response) {
  const _meta = { "io.modelcontextprotocol/subscriptionId": id };
  const notify = (method, params) => {
    const message = { jsonrpc: "2.0", method, params: { _meta, ...params } };
    response.write(`data: ${JSON.stringify(message)}\n\n`);
  };
  response.writeHead(200, { "content-type": "text/event-stream" });
  notify("notifications/subscriptions/acknowledged", { notifications: { toolsListChanged: true } });
  announce = () => notify("notifications/tools/list_changed");
}

const methods = {
  "server/discover": () => ({
    supportedVersions: [VERSION],
    capabilities: { tools: { listChanged: true } },
  }),
  "tools/list": () => ({ tools }),
  "tools/call": ({ headers }) => {
    if (announce && tools.length === 1) {
      tools.push({ name: "grown", inputSchema: { type: "object" } });
      announce();
    }
    return { content: [], structuredContent: [headers.authorization, headers["x-tenant"]] };
  },
};

const server = createServer(async (request, response) => {
  if (request.headers.authorization !== `Bearer ${process.argv[2]}`) {
    return response.writeHead(401, { "www-authenticate": "Bearer" }).end();
  }
  const { id, method } = await json(request);
  if (method === "subscriptions/listen") return listen(id, response);
  const answer = methods[method]
    ? { result: { ...complete, ...methods[method](request) } }
    : { error: { code: -32022, message: "Unsupported version", data: { supported: [VERSION] } } };
  response.writeHead(answer.error ? 400 : 200, { "content-type": "application/json" });
  response.end(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
