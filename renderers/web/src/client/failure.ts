// Why a request failed, in the terms that the page acts on.

import { childOf, textOf } from "@/model/json";

type FailureKind = "unreachable" | "busy" | "unauthorized" | "not-found" | "finished" | "refused";

export class Failure extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }

  /** Whether the same request may succeed later with nothing changed. */
  get isPassing() {
    return this.kind === "unreachable" || this.kind === "busy";
  }
}

const RPC_KINDS: Record<number, FailureKind> = { [-32001]: "not-found", [-32004]: "finished" };

export function failureOf(error: unknown): Failure {
  if (error instanceof Failure) return error;
  // The SDK wraps an error that arrives inside a stream.
  for (const source of [error, childOf(error, "cause")]) {
    const code = childOf(source, "envelopeCode");
    if (typeof code === "number" && source instanceof Error) {
      return new Failure(RPC_KINDS[code] ?? "refused", source.message);
    }
  }
  return new Failure("unreachable", "The harness cannot be reached.");
}

/** The failure that an HTTP status stands for, unless the SDK can read a JSON-RPC error in it. */
export async function failureOfResponse(response: Response): Promise<Failure | undefined> {
  if (response.ok) return undefined;
  const body: unknown = await response
    .clone()
    .json()
    .catch(() => undefined);
  const said = textOf(childOf(childOf(body, "error"), "message"));
  const message = said || `The harness answered HTTP ${response.status}.`;
  if (response.status === 401) return new Failure("unauthorized", message);
  if (response.status === 429 || response.status === 503) {
    const wait = retryAfterMs(response.headers.get("retry-after") ?? "");
    return new Failure("busy", message, wait);
  }
  if (childOf(body, "jsonrpc")) return undefined;
  return new Failure(response.status >= 500 ? "unreachable" : "refused", message);
}

function retryAfterMs(header: string) {
  const wait = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Math.max(wait || 0, 0);
}
