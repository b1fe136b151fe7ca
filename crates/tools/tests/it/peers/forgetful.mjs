// An HTTP server with sessions, which takes calls and then loses their answers. It prints its port.

import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const called = [];
const calls = {
  // The stream asks to be resumed, and by then the session is gone.
  expire: (response) =>
    response.setHeader("content-type", "text/event-stream").end("id: 1\nretry: 10\ndata:\n\n"),
  cut: (response) => response.destroy(),
  gateway: (response) => response.writeHead(502).end(),
  refuse: (_, reply) => reply({ error: { code: -32603, message: `Calls: ${called}` } }),
};

const server = createServer(async (request, response) => {
  if (request.url === "/mcp") return response.writeHead(307, { location: "/mcp/" }).end();
  if (request.method !== "POST") {
    return response.writeHead(request.headers["last-event-id"] ? 404 : 405).end();
  }
  const { id, method, params } = await json(request);
  const reply = (answer) =>
    response
      .writeHead(200, { "content-type": "application/json", "mcp-session-id": "one" })
      .end(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));

  if (method === "initialize") {
    const { protocolVersion } = params;
    const serverInfo = { name: "forgetful", version: "1" };
    reply({ result: { protocolVersion, serverInfo, capabilities: { tools: {} } } });
  } else if (method === "tools/list") {
    const tools = Object.keys(calls).map((name) => ({ name, inputSchema: { type: "object" } }));
    reply({ result: { tools } });
  } else if (method === "tools/call") {
    called.push(params.name);
    calls[params.name](response, reply);
  } else {
    response.writeHead(202).end();
  }
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
