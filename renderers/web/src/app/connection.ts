// Connects to the harness that the address names, and keeps trying while it is away.

import { useEffect, useState } from "react";
import { backoff, pause } from "@/client/backoff";
import { Failure, failureOf } from "@/client/failure";
import { Harness } from "@/client/harness";
import { MEDIA_TYPES as mediaTypes } from "@/conversation/contents";
import { perTab } from "@/lib/storage";
import { baseUrlOf } from "./route";

interface Attempt {
  readonly harness?: Harness;
  readonly failure?: Failure;
}

export interface Connection extends Attempt {
  readonly server: string;
  readonly hasToken: boolean;
  /** Saves a token for this server's origin, or forgets it, and connects again. */
  readonly setToken: (token: string | undefined) => void;
  readonly retry: () => void;
}

export function useConnection(
  address: string,
  participant: string | undefined,
  fetch: typeof window.fetch,
): Connection {
  const server = baseUrlOf(address);
  const tokenSlot = `token:${server && new URL(server).origin}`;
  const [typed, setTyped] = useState<{ slot: string; token?: string }>();
  const token = typed?.slot === tokenSlot ? typed.token : perTab.get(tokenSlot);
  const [retries, setRetries] = useState(0);
  const key = JSON.stringify([server, participant, token, retries]);
  const [attempt, setAttempt] = useState<Attempt & { key: string }>();

  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const report = (outcome: Attempt) => signal.aborted || setAttempt({ ...outcome, key });
    const onUnauthorized = (failure: Failure) => report({ failure });
    async function connect(server: string) {
      const options = { server, participant, token, fetch, onUnauthorized, mediaTypes };
      for (let failures = 1; !signal.aborted; failures++) {
        const outcome = await Harness.connect(options, signal).catch(failureOf);
        if (outcome instanceof Harness) return report({ harness: outcome });
        report({ failure: outcome });
        if (!outcome.isPassing) return;
        await pause(backoff(failures, outcome.retryAfterMs), signal);
      }
    }
    if (server) void connect(server);
    else report({ failure: new Failure("refused", "That is not an http or https address.") });
    return () => controller.abort();
  }, [server, participant, token, fetch, key]);

  const retry = () => setRetries(retries + 1);
  return {
    ...(attempt?.key === key && attempt),
    server: server ?? address,
    hasToken: token !== undefined,
    retry,
    setToken(token) {
      perTab.set(tokenSlot, token);
      setTyped({ slot: tokenSlot, token });
      retry();
    },
  };
}
