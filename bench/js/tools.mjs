// An MCP server with `rows`, which returns that many rows of about 100 bytes. It is written on no
// SDK, so that its own time is small.
// Usage: node tools.mjs COUNT, on stdio with so many other tools, or node tools.mjs ADDRESS, on HTTP.
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";

const [host, port] = process.argv[2].split(":");
const others = port ? 0 : Number(process.argv[2]);

const tool = (name, properties) => ({
  name,
  description: `Looks up the ledger's ${name} by owner and date, and returns each with its total.`,
  inputSchema: { type: "object", properties },
  annotations: { readOnlyHint: true },
});
const filters = {
  owner: { type: "string", description: "Whose records to return" },
  since: { type: "string", format: "date" },
  status: { enum: ["open", "paid", "void"] },
  tags: { type: "array", items: { type: "string" } },
};
const list = (length, item) => Array.from({ length }, (_, index) => item(index));
const tools = [
  tool("rows", { count: { type: "integer" } }),
  ...list(others, (index) => tool(`records_${index}`, filters)),
];

const row = (id) => ({
  id,
  name: `Customer ${id}`,
  city: ["São Paulo", "Thiruvananthapuram", "Reykjavík"][id % 3],
  total: id * 1.25,
  date: `2026-03-${10 + (id % 19)}`,
});
const results = new Map();
function rows(count) {
  if (!results.has(count)) {
    const text = JSON.stringify({ rows: list(count, row) });
    results.set(count, JSON.stringify({ content: [{ type: "text", text }] }));
  }
  return results.get(count);
}

const serverInfo = { name: "ledger", version: "1" };
const methods = {
  initialize: ({ protocolVersion }) =>
    JSON.stringify({ protocolVersion, capabilities: { tools: {} }, serverInfo }),
  "tools/list": () => JSON.stringify({ tools }),
  "tools/call": (call) => rows(call.arguments.count),
};
const answer = ({ id, method, params }) =>
  `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${methods[method](params)}}\n`;

if (port) {
  createServer(async (request, response) => {
    const message = request.method === "POST" ? await json(request) : {};
    if (message.id === undefined) return response.writeHead(202).end();
    response.setHeader("content-type", "text/event-stream").end(`data: ${answer(message)}\n`);
  }).listen(Number(port), host);
} else {
  for await (const line of createInterface({ input: process.stdin })) {
    const message = JSON.parse(line);
    if (message.id !== undefined) process.stdout.write(answer(message));
  }
}
