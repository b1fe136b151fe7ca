// An A2A server that sends whatever a test tells it to, including what ours never would. It also
// serves the page, below a sub-path and under the product's Content-Security-Policy.

import { readFileSync } from "node:fs";
import express, { type Request, type Response } from "express";
import { type Item, transcriptOf } from "../../renderers/web/src/fixture/wire";
import { ACTIVITY, COMMANDS } from "../../renderers/web/src/model/names";
import { DIST, ROOT } from "./build";
import { listen } from "./listen";

const POLICY = /CONTENT_SECURITY_POLICY: &str = "([^"]+)"/
  .exec(readFileSync(`${ROOT}crates/web-assets/src/lib.rs`, "utf8"))?.[1]
  .replace(/\\\n\s*/g, "");

type Stream = { id: number; response: Response };

export class Stub {
  url = "";
  state = "INPUT_REQUIRED";
  items: Item[] = [];
  /** How many entries a stream's snapshot holds. GetTask has them all. */
  snapshotSize = Number.POSITIVE_INFINITY;
  /** The card's parameters for our extension. With none, the card does not declare it. */
  params: object | undefined = { auth: "local", localUser: "alice" };
  commands: { name: string }[] = [];
  endpoint: string | undefined;
  readonly calls: Request[] = [];
  /** Answers a call in the stub's place, and returns whether it did. */
  intercept: (request: Request, response: Response) => unknown = () => false;
  readonly #streams = new Set<Stream>();
  stop = () => {};

  async start() {
    const app = express();
    app.use((_request, response, next) => {
      response.set({
        "content-security-policy": POLICY,
        "access-control-allow-origin": "*",
        "access-control-allow-headers": "*, authorization",
      });
      next();
    });
    app.use("/agent/ui", express.static(DIST));
    app.use("/site/ui", express.static(DIST));
    app.get("/agent/.well-known/agent-card.json", (_request, response) =>
      response.json(this.#card()),
    );
    app.post("/agent", express.json({ limit: "1mb" }), async (request, response) => {
      this.calls.push(request);
      if (!(await this.intercept(request, response))) this.#answer(request, response);
    });
    const { address, stop } = await listen(app);
    return Object.assign(this, { url: `http://${address}/agent`, stop });
  }

  get page() {
    return `${this.url}/ui/?task=t1`;
  }

  get isWatched() {
    return this.#streams.size > 0;
  }

  /** The messages that the page has sent, retries included. */
  get messages() {
    return this.calls.flatMap(({ body }) => body.params.message ?? []);
  }

  /** The A2UI actions or errors among them. */
  sent(kind: "action" | "error") {
    return this.messages.flatMap(({ parts }) => parts[0].data?.[0]?.[kind] ?? []);
  }

  #push(result: object, streams: Iterable<Stream> = this.#streams) {
    for (const { id, response } of streams) {
      response.write(`data: ${JSON.stringify({ jsonrpc: "2.0", id, result })}\n\n`);
    }
  }

  draw(artifact: Item, append = false) {
    this.#push({ artifactUpdate: { taskId: "t1", artifact, append } });
  }

  become(state: string) {
    this.state = state;
    this.#push({ statusUpdate: { taskId: "t1", status: { state: `TASK_STATE_${state}` } } });
  }

  endStreams() {
    for (const { response } of this.#streams) response.end();
    this.#streams.clear();
  }

  #answer({ body: { id, method, params } }: Request, response: Response) {
    const answer = (result: object) => response.json({ jsonrpc: "2.0", id, result });
    if (method === "ListTasks") return answer({ tasks: [] });
    if (method === "GetTask") return answer(this.#task(this.items));
    if (method === "SendMessage") return answer({ task: this.#task([]) });
    if (params.message) this.items.push(params.message);
    response.writeHead(200, { "content-type": "text/event-stream" });
    const stream = { id, response };
    this.#push({ task: this.#task(this.items.slice(-this.snapshotSize)) }, [stream]);
    this.#streams.add(stream);
    response.on("close", () => this.#streams.delete(stream));
  }

  #task(items: Item[]) {
    return {
      id: "t1",
      status: { state: `TASK_STATE_${this.state}` },
      ...transcriptOf(items, { earlier: this.items.length - items.length }),
    };
  }

  #card() {
    return {
      name: "Stub",
      supportedInterfaces: [
        { url: this.endpoint ?? this.url, protocolBinding: "JSONRPC", protocolVersion: "1.0" },
      ],
      capabilities: {
        streaming: true,
        extensions: [
          { uri: COMMANDS, params: { commands: this.commands } },
          ...(this.params ? [{ uri: ACTIVITY, params: this.params }] : []),
        ],
      },
    };
  }
}
