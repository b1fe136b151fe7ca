// What A2A asks of HTTP itself, which the official clients keep out of sight.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ALICE, sendParams } from "./clients.mjs";
import { Scene } from "./scene.mjs";
import { X } from "./schemas.mjs";

const post = (url, body, headers) =>
  fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...ALICE, ...headers },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
const rpc = (method, params) => ({ jsonrpc: "2.0", id: 7, method, params });

test("the card is sent again only when it has changed", async (t) => {
  const { url } = await Scene.start(t);
  const get = (headers) => fetch(`${url}/.well-known/agent-card.json`, { headers });
  const { headers } = await get();

  assert.match(headers.get("cache-control"), /max-age/);
  assert.equal((await get({ "if-none-match": `"old", W/${headers.get("etag")}` })).status, 304);
  assert.equal((await get({ "if-none-match": '"old"' })).status, 200);
});

test("a version is 1.0 or refused, in a header or in the query", async (t) => {
  const { url } = await Scene.start(t);
  const codeFor = async (version) => {
    const response = await post(url, rpc("ListTasks"), { "a2a-version": version });
    return (await response.json()).error?.code;
  };

  const codes = await Promise.all(["1.0", "1.0.3", "0.3", "1.1", "1.01"].map(codeFor));

  assert.deepEqual(codes, [undefined, undefined, -32009, -32009, -32009]);
  const { error } = await (await fetch(`${url}/tasks?A2A-Version=2.0`, { headers: ALICE })).json();
  assert.deepEqual([error.code, error.details[0].reason], [400, "VERSION_NOT_SUPPORTED"]);
});

test("a response names the requested extensions that are active", async (t) => {
  const { url } = await Scene.start(t);
  const headers = { "a2a-extensions": `urn:unknown, ${X}` };

  for (const response of [
    await post(url, rpc("SendStreamingMessage", sendParams("Hi.")), headers),
    await post(`${url}/message:send`, sendParams("Hi."), headers),
  ]) {
    assert.equal(response.headers.get("a2a-extensions"), X);
    assert.match(await response.text(), /Noted\./);
  }
  assert.equal((await post(url, rpc("ListTasks"))).headers.get("a2a-extensions"), null);
});

test("a bad request is told what is wrong with it, in its binding's form", async (t) => {
  const { url, model } = await Scene.start(t);
  const large = sendParams("x".repeat(1 << 20));

  for (const [path, body, status, code, cause] of [
    ["/", "{", 200, -32700, /not JSON/],
    ["/", [rpc("ListTasks")], 200, -32600, /one JSON object/],
    ["/", rpc("message/send"), 200, -32601, /SendMessage/],
    ["/", rpc("SendMessage", sendParams("Hi.", { parts: [] })), 200, -32602, /parts/],
    ["/", rpc("GetExtendedAgentCard"), 200, -32004, /local mode/],
    ["/", rpc("SendMessage", large), 413, -32600, /request_bytes/],
    ["/message:send", sendParams("Hi.", { role: "ROLE_AGENT" }), 400, 400, /ROLE_USER/],
    ["/message:send", large, 413, 413, /request_bytes/],
    ["/tasks/one:shred", {}, 404, 404, /no POST/],
    ["/ag-ui", { runId: "r", messages: [] }, 400, 400, /threadId/],
  ]) {
    const response = await post(url + path, body);
    const { error } = await response.json();
    assert.deepEqual([response.status, error.code], [status, code], error.message);
    assert.match(error.message, cause);
  }
  const asText = await post(url, rpc("SendMessage", sendParams("Hi.")), {
    "content-type": "text/plain",
  });
  assert.deepEqual([asText.status, (await asText.json()).error.code], [415, -32005]);
  assert.deepEqual(model.requests, []);
});
