// One server, reached through the official A2A SDK and nothing else.

import {
  CancelTaskRequest,
  GetTaskRequest,
  ListTasksRequest,
  SendMessageRequest,
  SubscribeToTaskRequest,
} from "@a2a-js/sdk";
import { Client, DefaultAgentCardResolver, JsonRpcTransportFactory } from "@a2a-js/sdk/client";
import { Store } from "@/lib/store";
import { type Agent, agentOf, type Command } from "@/model/agent";
import type { JsonObject } from "@/model/json";
import { ACTIVITY, BASIC_CATALOG, RICH_CATALOG } from "@/model/names";
import { Failure, failureOfResponse } from "./failure";

interface HarnessOptions {
  /** The base URL, with its trailing slash. */
  readonly server: string;
  readonly participant?: string;
  /** The bearer token that the person gave for `server`'s origin. */
  readonly token?: string;
  /** The media types that this renderer has views for. */
  readonly mediaTypes: readonly string[];
  readonly fetch: typeof fetch;
  readonly onUnauthorized: (failure: Failure) => void;
}

export interface Outgoing {
  readonly messageId: string;
  readonly parts: readonly JsonObject[];
  readonly metadata?: JsonObject;
}

interface Address {
  readonly id?: string;
  readonly contextId?: string;
}

const CARD_FRESH_MS = 3000;

export class Harness {
  readonly commands: Store<readonly Command[]>;
  #cardReadAt = 0;

  private constructor(
    private readonly client: Client,
    private readonly options: HarnessOptions,
    readonly agent: Agent,
    /** Who this page says it is, when the server takes its word. */
    readonly participant: string | undefined,
  ) {
    this.commands = new Store(agent.commands);
  }

  static async connect(options: HarnessOptions, signal: AbortSignal): Promise<Harness> {
    const card = await readCard(options, signal);
    const endpoints = card.supportedInterfaces?.filter((e) => e.protocolBinding === "JSONRPC");
    const endpoint = endpoints?.find((e) => e.protocolVersion === "1.0") ?? endpoints?.[0];
    if (!endpoint) throw new Failure("refused", "This agent offers no A2A 1.0 JSON-RPC interface.");

    const agent = agentOf(card);
    const asserted = options.participant ?? agent.localUser ?? "guest";
    const participant = agent.takesAssertion ? asserted : undefined;
    if (participant !== undefined && !/^[!-~]([ -~]*[!-~])?$/.test(participant)) {
      throw new Failure("refused", "?participant= must be printable ASCII, and not blank.");
    }
    const fetchImpl: typeof fetch = async (url, init) => {
      const call = () => request(options, url, init, participant);
      try {
        return await call();
      } catch (error) {
        if (!(error instanceof Failure && error.kind === "unauthorized")) throw error;
        if (agent.auth === "public") return readCard(options, signal).then(call);
        // Behind a proxy no token would help.
        if (agent.auth !== "proxy") options.onUnauthorized(error);
        throw error;
      }
    };
    const transport = await new JsonRpcTransportFactory({ fetchImpl }).create(endpoint.url, card);
    return new Harness(new Client(transport, card), options, agent, participant);
  }

  get server() {
    return this.options.server;
  }

  /** Each tool is a command, and a slow MCP server adds its tools after the harness has started. */
  async refreshCommands() {
    if (Date.now() - this.#cardReadAt < CARD_FRESH_MS) return;
    this.#cardReadAt = Date.now();
    const card = await readCard(this.options).catch(() => undefined);
    if (card) this.commands.set(agentOf(card).commands);
  }

  stream(task: Address, message: Outgoing, signal: AbortSignal) {
    const request = this.#request(task, message, false);
    return { sent: request.message, events: this.client.sendMessageStream(request, { signal }) };
  }

  /** Sends a message whose answer is of no interest. */
  notify(task: Address, message: Outgoing) {
    return this.client.sendMessage(this.#request(task, message, true));
  }

  subscribe(id: string, signal: AbortSignal) {
    return this.client.resubscribeTask(SubscribeToTaskRequest.fromJSON({ id }), { signal });
  }

  get(id: string, historyLength?: number) {
    return this.client.getTask(GetTaskRequest.fromJSON({ id, historyLength }));
  }

  cancel(id: string) {
    return this.client.cancelTask(CancelTaskRequest.fromJSON({ id }));
  }

  list(pageSize: number, pageToken?: string) {
    return this.client.listTasks(ListTasksRequest.fromJSON({ pageSize, pageToken }));
  }

  #request(task: Address, { messageId, parts, metadata }: Outgoing, returnImmediately: boolean) {
    return SendMessageRequest.fromJSON({
      message: {
        messageId,
        taskId: task.id,
        contextId: task.contextId,
        role: "ROLE_USER",
        parts,
        metadata: {
          ...metadata,
          participant_id: this.participant,
          a2uiClientCapabilities: {
            "v0.9": { supportedCatalogIds: [RICH_CATALOG, BASIC_CATALOG] },
          },
          [ACTIVITY]: { surface: { modality: "text" } },
        },
      },
      configuration: { acceptedOutputModes: this.options.mediaTypes, returnImmediately },
    });
  }
}

function readCard(options: HarnessOptions, signal?: AbortSignal) {
  // Never from the cache: this response also carries a public visitor's session cookie.
  const fetchImpl: typeof fetch = (url, init) =>
    request(options, url, { ...init, signal, cache: "no-store" });
  return new DefaultAgentCardResolver({ fetchImpl }).resolve(options.server);
}

async function request(
  { server, token, fetch }: HarnessOptions,
  url: RequestInfo | URL,
  init?: RequestInit,
  participant?: string,
) {
  const headers = new Headers(init?.headers);
  if (participant) headers.set("X-Participant-Id", participant);
  // The card chooses where calls go, and it may not choose where the token goes.
  const origin = new URL(String(url), server).origin;
  const isHome = origin === new URL(server).origin;
  if (token && isHome) headers.set("Authorization", `Bearer ${token}`);
  const response = await fetch(url, { ...init, headers });
  const failure = await failureOfResponse(response);
  // An abort cuts the body short, and with it the reason for a refusal.
  init?.signal?.throwIfAborted();
  if (failure?.kind === "unauthorized" && !isHome) {
    const advice = `This agent takes its calls at ${origin}. Enter that as the harness to sign in.`;
    throw new Failure("unauthorized", advice);
  }
  if (failure) throw failure;
  return response;
}
