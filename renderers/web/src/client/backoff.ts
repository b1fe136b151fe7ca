// Waiting between attempts.

const FIRST_MS = 250;
const LONGEST_MS = 5000;
/** A longer timer overflows and fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The pause after `failures` failed attempts. Jitter keeps many tabs from returning at once. */
export function backoff(failures: number, atLeastMs = 0): number {
  const ceiling = Math.min(FIRST_MS * 2 ** failures, LONGEST_MS);
  return Math.max(atLeastMs, ceiling * (0.5 + Math.random() / 2));
}

/** Ends after `ms`, or as soon as `signal` aborts. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const done = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", done);
      resolve();
    };
    const timer = setTimeout(done, Math.min(ms, LONGEST_TIMER_MS));
    signal?.addEventListener("abort", done);
  });
}
