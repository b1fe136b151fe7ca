// A model on loopback that speaks OpenAI's chat completions and says what a test scripts.

import express from "express";
import { listen } from "./listen";

/** A round's deltas. A promise among them holds the round until it settles. */
type Round = (object | Promise<unknown>)[];

export class Model {
  url = "";
  /** The text of each request's messages. */
  readonly prompts: string[] = [];
  readonly #rounds: Round[] = [];
  #calls = 0;
  stop = () => {};

  async start() {
    const app = express();
    app.post("/v1/chat/completions", express.json({ limit: "20mb" }), async (request, response) => {
      this.prompts.push(JSON.stringify(request.body.messages));
      const round = this.#rounds.shift() ?? [{ content: "Nothing more is scripted." }];
      const write = (choice: object) =>
        response.write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`);
      response.writeHead(200, { "content-type": "text/event-stream" });
      for (const step of round) {
        if (step instanceof Promise) await step;
        else write({ delta: step });
      }
      write({
        delta: {},
        finish_reason: round.some((step) => "tool_calls" in step) ? "tool_calls" : "stop",
      });
      response.end("data: [DONE]\n\n");
    });
    const { address, stop } = await listen(app);
    return Object.assign(this, { url: `http://${address}/v1`, stop });
  }

  willSay(...steps: (string | Promise<unknown>)[]) {
    this.#rounds.push(steps.map((step) => (typeof step === "string" ? { content: step } : step)));
    return this;
  }

  /** With `hold`, the arguments stop before its text until its promise settles. */
  willCall(name: string, args: object, hold?: { before: string; until: Promise<unknown> }) {
    const json = JSON.stringify(args);
    const cut = hold ? json.indexOf(hold.before) : json.length;
    const start = {
      id: `call-${++this.#calls}`,
      type: "function",
      function: { name, arguments: json.slice(0, cut) },
    };
    const rest = { function: { arguments: json.slice(cut) } };
    const delta = (call: object) => ({ tool_calls: [{ index: 0, ...call }] });
    this.#rounds.push(hold ? [delta(start), hold.until, delta(rest)] : [delta(start)]);
    return this;
  }
}

/** A promise, and the function that settles it. */
export function latch() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}
