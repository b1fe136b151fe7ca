// Folds one stream of a task at a time, and opens the next when it ends or drops.

import type { StreamResponse, Task } from "@a2a-js/sdk";
import { Store } from "@/lib/store";
import { fold, foldTask } from "@/model/fold";
import { backfill } from "@/model/snapshot";
import { isTerminal, isWorking, NO_TASK, type TaskView } from "@/model/view";
import { backoff, pause } from "./backoff";
import { Failure, failureOf } from "./failure";
import type { Harness, Outgoing } from "./harness";

/** Some servers end every stream at a parked state, and would be polled flat out without this. */
const REOPEN_MS = 1000;
/** How long a burst of events may keep the main thread. */
const SLICE_MS = 8;

type Stream = AsyncGenerator<StreamResponse, void, undefined>;

export class Feed {
  readonly view: Store<TaskView>;
  /** Why the task is not being followed right now. */
  readonly failure = new Store<Failure | undefined>(undefined);
  readonly #harness: Harness;
  #current = new AbortController();
  #isClosed = false;
  #mayHaveMissed = false;
  #backfill: Promise<void> | undefined;

  constructor(harness: Harness, id?: string) {
    this.#harness = harness;
    this.view = new Store({ ...NO_TASK, id });
  }

  get isClosed() {
    return this.#isClosed;
  }

  /** Starts following, or cuts a wait between attempts short. */
  open() {
    this.#isClosed = false;
    void this.#follow(this.#takeOver(new AbortController()));
  }

  close() {
    this.#isClosed = true;
    this.#mayHaveMissed = true;
    this.#current.abort();
  }

  /** Resolves once the server has the message. Its stream then replaces the one being folded. */
  async send(message: Outgoing) {
    const controller = new AbortController();
    const { sent, events: stream } = this.#harness.stream(
      this.view.value,
      message,
      controller.signal,
    );
    const first = await stream.next();
    if (first.done) throw new Failure("unreachable", "The harness hung up without an answer.");
    // Not every server repeats a message to its sender.
    if (sent) this.#accept({ payload: { $case: "message", value: sent } });
    this.#accept(first.value);
    if (this.#isClosed) controller.abort();
    else void this.#follow(this.#takeOver(controller), stream);
  }

  /** Shows how a task ended. Whatever its stream has yet to deliver is older than that. */
  finish(task: Task) {
    const view = foldTask(this.view.value, task);
    if (!isTerminal(view.state)) return;
    this.#current.abort();
    this.#accept({ payload: { $case: "task", value: task } });
  }

  /** Fetches what the snapshots left out. */
  backfill(): Promise<void> {
    const { id } = this.view.value;
    if (!id) return Promise.resolve();
    this.#backfill ??= this.#harness
      .get(id)
      .then((task) => this.view.patch(backfill(this.view.value, task)))
      .finally(() => {
        this.#backfill = undefined;
      });
    return this.#backfill;
  }

  #takeOver(controller: AbortController) {
    this.#current.abort();
    this.#current = controller;
    return controller.signal;
  }

  async #follow(signal: AbortSignal, sent?: Stream) {
    let stream = sent;
    let failures = 0;
    while (!signal.aborted) {
      const { id, state } = this.view.value;
      if (!id || (!stream && isTerminal(state))) return;
      const openedAt = performance.now();
      try {
        await (stream ? this.#drain(stream, signal) : this.#subscribe(id, signal));
        if (!stream) await pause(REOPEN_MS, signal);
      } catch (error) {
        if (signal.aborted) return;
        const failure = failureOf(error);
        const hadHeld = !this.failure.value && performance.now() - openedAt > REOPEN_MS;
        failures = hadHeld ? 0 : failures + 1;
        this.failure.set(failure);
        this.#mayHaveMissed = true;
        if (!failure.isPassing && !stream) return;
        await pause(backoff(failures, failure.retryAfterMs), signal);
      }
      stream = undefined;
    }
  }

  /** A task that has ended, or whose server does not stream, is read instead. */
  async #subscribe(id: string, signal: AbortSignal) {
    try {
      await this.#drain(this.#harness.subscribe(id, signal), signal);
    } catch (error) {
      if (failureOf(error).kind !== "finished") throw error;
      const value = await this.#harness.get(id);
      if (!signal.aborted) this.#accept({ payload: { $case: "task", value } });
    }
  }

  async #drain(stream: Stream, signal: AbortSignal) {
    let sliceStart = performance.now();
    for await (const event of stream) {
      if (signal.aborted) return;
      this.#accept(event);
      // A hidden tab has nothing to draw, and its timers are throttled.
      if (performance.now() - sliceStart > SLICE_MS && !document.hidden) {
        await pause(0);
        sliceStart = performance.now();
      }
    }
    if (isWorking(this.view.value.state)) throw new Error("the stream ended in mid-turn");
  }

  #accept(event: StreamResponse) {
    const view = fold(this.view.value, event);
    this.view.set(view);
    if (this.failure.value) this.failure.set(undefined);
    if (event.payload?.$case !== "task") return;

    const hasGaps = view.entries.some(({ kind }) => kind === "missing");
    if (hasGaps || (this.#mayHaveMissed && view.unverified.size > 0)) {
      this.backfill().catch(() => {
        this.#mayHaveMissed = true;
      });
    }
    this.#mayHaveMissed = false;
  }
}
