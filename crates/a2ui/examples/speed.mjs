// The JavaScript half of the speed probe: Ajv's time on the examples, and counts of tokens.

import { json } from "node:stream/consumers";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { compile } from "../tests/peers/ajv.mjs";

const ROUNDS = 300;

/** The best time of many rounds in µs, which also lets the JIT warm up. */
function best(work) {
  const times = Array.from({ length: ROUNDS }, () => {
    const start = performance.now();
    work();
    return (performance.now() - start) * 1000;
  });
  return Math.min(...times);
}

const { examples, texts } = await json(process.stdin);
const validate = compile("basic");
const check = ({ messages }) => {
  if (!messages.every((message) => validate(message))) throw new Error("an example is invalid");
};
const parsed = examples.map((text) => JSON.parse(text));

console.log(
  JSON.stringify({
    parsed: best(() => parsed.forEach(check)),
    text: best(() => examples.map((text) => JSON.parse(text)).forEach(check)),
    tokens: texts.map((text) => countTokens(text)),
  }),
);
