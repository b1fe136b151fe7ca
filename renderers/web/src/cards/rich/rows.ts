// The list that a table or chart is bound to, and its order.

import { useSignalValue } from "@a2ui/react/v0_9";
import type { ComponentContext } from "@a2ui/web_core/v0_9";
import { useMemo } from "react";
import { childOf, textOf } from "@/model/json";

const NO_ROWS: readonly unknown[] = [];
/** A number, also one that is held as text, as databases give decimals. */
const DECIMAL = /^\s*[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i;

export function useRows({ dataContext }: ComponentContext, path: string): readonly unknown[] {
  const rows = useSignalValue(
    useMemo(() => dataContext.resolveSignal<unknown>({ path }), [dataContext, path]),
  );
  return Array.isArray(rows) ? rows : NO_ROWS;
}

export interface Sort {
  readonly key: string;
  readonly direction: "ascending" | "descending";
}

/** The rows' places, sorted: numbers by size and before text, and empty cells always last. */
export function sortedPlaces(rows: readonly unknown[], { key, direction }: Sort): number[] {
  const numbers: [number, number][] = [];
  const texts = new Map<string, number[]>();
  const empty: number[] = [];
  for (let place = 0; place < rows.length; place++) {
    const value = childOf(rows[place], key);
    const text = textOf(value);
    if (DECIMAL.test(text)) numbers.push([Number(text), place]);
    else if (text === "") empty.push(place);
    else if (!texts.get(text)?.push(place)) texts.set(text, [place]);
  }
  const sign = direction === "ascending" ? 1 : -1;
  const byNumber = numbers.sort(([a], [b]) => sign * (a - b)).map(([, place]) => place);
  const collator = new Intl.Collator(undefined, { numeric: true });
  // Collating is the slow part, so it gets each text once, and already nearly in order.
  const byText = [...texts.keys()]
    .sort()
    .sort((a, b) => sign * collator.compare(a, b))
    .flatMap((text) => texts.get(text) ?? []);
  return sign > 0 ? [...byNumber, ...byText, ...empty] : [...byText, ...byNumber, ...empty];
}
