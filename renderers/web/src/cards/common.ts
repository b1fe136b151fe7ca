// The properties that every component shares, as attributes of its outermost element.

import type { CSSProperties } from "react";
import { textOf } from "@/model/json";

export interface Common {
  weight?: number;
  accessibility?: { label?: unknown; description?: unknown };
}

/** What `cards.css` lays a view out by. */
export function placed(view: string, { weight }: Common) {
  const style = weight ? ({ "--weight": weight } as CSSProperties) : undefined;
  return { "data-view": view, "data-weight": weight ? "" : undefined, style };
}

export function named({ accessibility }: Common) {
  return {
    "aria-label": textOf(accessibility?.label) || undefined,
    "aria-description": textOf(accessibility?.description) || undefined,
  };
}

/** For an element with no role of its own, which needs one to carry a name. */
export function container(view: string, props: Common) {
  const name = named(props);
  return { ...placed(view, props), ...name, role: name["aria-label"] && "group" };
}
