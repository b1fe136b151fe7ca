// What an agent card says about the agent, its commands and how to identify oneself to it.

import type { AgentCard } from "@a2a-js/sdk";
import { z } from "zod";
import { childOf, itemsOf, textOf } from "./json";
import { listOf, optionalText, text } from "./metadata";
import { ACTIVITY, COMMANDS, STATUS } from "./names";

const Command = z.object({ name: z.string(), description: text, argument_hint: text });
export type Command = z.infer<typeof Command>;

const Params = z.object({
  mediaHosts: listOf(z.string()),
  localUser: optionalText,
  model: z.object({ provider: text, name: text }).optional().catch(undefined),
  notice: optionalText,
  suggestions: listOf(z.string()),
  auth: optionalText,
});

export interface Agent extends z.infer<typeof Params> {
  readonly name: string;
  readonly description: string;
  readonly commands: readonly Command[];
  /** It keeps the confirmations' surface ids from its model, and ignores a repeated message. */
  readonly isOurs: boolean;
  /** A2UI asks for a list of messages, but the Python tiny-harness takes only a lone one. */
  readonly takesLoneA2ui: boolean;
  /** The caller says who they are, as opposed to a credential saying it. */
  readonly takesAssertion: boolean;
}

export function agentOf(card: AgentCard): Agent {
  const extension = (uri: string) => card.capabilities?.extensions?.find((e) => e.uri === uri);
  const activity = extension(ACTIVITY);
  const params = Params.safeParse(activity?.params).data ?? Params.parse({});
  const examples = (card.skills ?? []).flatMap((skill) => itemsOf(z.string(), skill.examples));
  const hasSchemes = Object.keys(card.securitySchemes ?? {}).length > 0;
  return {
    ...params,
    name: textOf(card.name) || "Agent",
    description: textOf(card.description),
    suggestions: params.suggestions.length > 0 ? params.suggestions : examples,
    commands: itemsOf(Command, childOf(extension(COMMANDS)?.params, "commands")),
    isOurs: activity !== undefined,
    takesLoneA2ui: !activity && extension(STATUS) !== undefined,
    takesAssertion: params.auth ? params.auth === "local" : !hasSchemes,
  };
}
