// A value that changes outside React, and reaches it at most once per animation frame.

import { useSyncExternalStore } from "react";

export class Store<T> {
  /** The newest value, which logic reads. React reads the one that was last published. */
  value: T;
  #published: T;
  #frame: number | undefined;
  readonly #listeners = new Set<() => void>();

  constructor(value: T) {
    this.value = value;
    this.#published = value;
  }

  set(value: T) {
    this.value = value;
    this.#frame ??= requestAnimationFrame(() => this.publish());
  }

  patch(change: Partial<T>) {
    this.set({ ...this.value, ...change });
  }

  /** Publishes without waiting for a frame, as a controlled input needs. */
  publish() {
    if (this.#frame !== undefined) cancelAnimationFrame(this.#frame);
    this.#frame = undefined;
    this.#published = this.value;
    for (const listener of this.#listeners) listener();
  }

  readonly read = () => this.#published;

  readonly subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };
}

/** Re-renders when the selected part changes, so `select` must not build a new object. */
export function useStore<T, S>(store: Store<T>, select: (value: T) => S): S {
  return useSyncExternalStore(store.subscribe, () => select(store.read()));
}
