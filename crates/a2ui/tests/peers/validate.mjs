// Reads `{catalog, messages}` and prints whether Ajv finds each message valid.

import { json } from "node:stream/consumers";
import { compile } from "./ajv.mjs";

const { catalog, messages } = await json(process.stdin);
const validate = compile(catalog);
console.log(JSON.stringify(messages.map((message) => validate(message))));
