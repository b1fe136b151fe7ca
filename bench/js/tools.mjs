// An MCP server on stdio with `rows`, which returns that many rows of about 100 bytes, and as many
// other tools as its argument says. It is written on no SDK, so that its own time is small.
import { createInterface } from "node:readline";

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
  ...list(Number(process.argv[2]), (index) => tool(`records_${index}`, filters)),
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
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const result = methods[method](params);
  process.stdout.write(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${result}}\n`);
}
