// Runs a card's regular expressions in a worker: `(a+)+b` is a legal check, and would hang the page.

import { type Signal, setValue, signal } from "@a2ui/web_core/v0_9";

const PATIENCE_MS = 500;
const REMEMBERED = 500;

interface Job {
  readonly pattern: string;
  readonly value: string;
  readonly verdict: Signal<boolean>;
}

const verdicts = new Map<string, Signal<boolean>>();
const latest = new Map<string, boolean>();
const jobs: Job[] = [];
let worker: Promise<Worker> | undefined;

/**
 * Whether `value` matches. Until the worker answers, this holds the pattern's latest verdict, so a
 * message does not flicker with each key. An invalid pattern, or a test that takes too long, fails.
 */
export function matches(pattern: string, value: string): Signal<boolean> {
  const key = JSON.stringify([pattern, value]);
  const known = verdicts.get(key);
  if (known) return known;
  if (verdicts.size >= REMEMBERED) verdicts.clear();
  const verdict = signal(latest.get(pattern) ?? false);
  verdicts.set(key, verdict);
  if (jobs.push({ pattern, value, verdict }) === 1) void work();
  return verdict;
}

async function work() {
  for (let job = jobs[0]; job; job = jobs[0]) {
    const isMatch = await test(job).catch(() => false);
    latest.set(job.pattern, isMatch);
    setValue(job.verdict, isMatch);
    jobs.shift();
  }
}

async function test({ pattern, value }: Job): Promise<boolean> {
  worker ??= start();
  const running = await worker.catch((error) => {
    worker = undefined;
    throw error;
  });
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      running.terminate();
      worker = undefined;
      resolve(false);
    }, PATIENCE_MS);
    running.onmessage = ({ data }) => {
      clearTimeout(timer);
      resolve(data === true);
    };
    running.postMessage([pattern, value]);
  });
}

function start() {
  return new Promise<Worker>((resolve, reject) => {
    const started = new Worker(new URL("./pattern-worker.ts", import.meta.url));
    started.onmessage = () => resolve(started);
    started.onerror = reject;
  });
}
