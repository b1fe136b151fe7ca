// What the harness's extensions put in metadata, parsed leniently: any A2A server may be talking.

import { z } from "zod";
import { childOf, isObject, itemsOf, type JsonObject } from "./json";
import { ACTIVITY } from "./names";

export const text = z.string().catch("");
export const optionalText = z.string().optional().catch(undefined);
const count = z.number().optional().catch(undefined);

export function listOf<T>(schema: z.ZodType<T, z.ZodTypeDef, unknown>) {
  return z.unknown().transform((list) => itemsOf(schema, list));
}

const Step = z.object({
  id: text,
  name: z.string(),
  description: text,
  depends_on: listOf(z.string()),
  state: z.enum(["pending", "active", "done", "failed"]).catch("pending"),
  output: text,
});
export type Step = z.infer<typeof Step>;

const Relative = z.object({ task_id: z.string(), state: text, sub_state: optionalText });
export type Relative = z.infer<typeof Relative>;

export const TaskDetails = z.object({
  name: text,
  goal: text,
  description: text,
  acceptance_criteria: listOf(z.object({ text: z.string(), met: z.boolean().catch(false) })),
  participants: listOf(z.object({ id: z.string(), kind: text, role: text })),
  parent_tasks: listOf(Relative),
  sub_tasks: listOf(Relative),
  plan: z.object({ steps: listOf(Step) }).catch({ steps: [] }),
});
export type TaskDetails = z.infer<typeof TaskDetails>;

export const Span = z.object({
  kind: z.string(),
  id: z.coerce.string(),
  state: z.string(),
  name: optionalText,
  after: optionalText,
  round: count,
  ms: count,
  firstTokenMs: count,
  inputTokens: count,
  outputTokens: count,
  cachedTokens: count,
});
export type Span = z.infer<typeof Span>;

export const Citation = z.object({ n: z.number(), source: text, title: text, quote: text });
export type Citation = z.infer<typeof Citation>;

export function activityOf(metadata: unknown): JsonObject {
  const activity = childOf(metadata, ACTIVITY);
  return isObject(activity) ? activity : {};
}
