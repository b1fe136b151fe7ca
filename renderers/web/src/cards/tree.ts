// A surface's tree with its templates expanded: whether it is within the limits, and which of its
// lists are too long to draw at once. The limits are checked here too, since the server may be anybody's.

import { type Catalog, type ComponentApi, extractRefFields } from "@a2ui/web_core/v0_9";
import { childOf, isObject, keysOf } from "@/model/json";
import type { Component, Surface } from "@/model/surface";

const MAX_COMPONENTS = 5000;
const MAX_DEPTH = 64;
const MAX_NODES = 50_000;

/** The renderer draws a list in one task, which this many nodes keep under 50 ms. */
const UNPAGED_NODES = 500;
/** A list that needs pages comes with more data to take in, which leaves less of that time. */
const PAGE_NODES = 250;
/** A page may be this large, so that a list that grows keeps on it all that was on show. */
const KEPT_NODES = 1000;
const PAGE_SIZES = [200, 100, 50, 20, 10, 5, 2];
/** So few named children are a layout and not a list, however large they are. */
const FEW_CHILDREN = 20;

interface Reference {
  readonly id: string;
  /** For a template: the list that has one instance per item. */
  readonly list?: { readonly isAbsolute: boolean; readonly keys: string[] };
}

export function referencesOf(component: Component, catalog: Catalog<ComponentApi>): Reference[] {
  const api = catalog.components.get(component.component);
  if (!api) return [];
  const targets = [...extractRefFields(api.schema)].flatMap(([key, field]) => {
    const values = [component[key]].flat();
    if (field.kind !== "nested") return values;
    return values.flatMap((item) => [...field.keys].map((inner) => childOf(item, inner)));
  });
  return targets.flatMap((target): Reference[] => {
    if (typeof target === "string") return [{ id: target }];
    if (!isObject(target) || typeof target.componentId !== "string") return [];
    const path = String(target.path);
    const list = { isAbsolute: path.startsWith("/"), keys: path === "." ? [] : keysOf(path) };
    return [{ id: target.componentId, list }];
  });
}

export interface Tree {
  /** Why the surface must not be drawn, if it must not. */
  readonly excess?: string;
  /** How many children make a page, for each component that needs pages. */
  readonly pageSizes: ReadonlyMap<string, number>;
  /** The most children that each component has. */
  readonly lengths: ReadonlyMap<string, number>;
}

/** Takes at most `MAX_NODES` steps. */
export function measure(
  { components, data }: Pick<Surface, "components" | "data">,
  catalog: Catalog<ComponentApi>,
  before: Tree,
): Tree {
  const lengths = new Map<string, number>();
  const pageSizes = new Map<string, number>();
  if (components.size > MAX_COMPONENTS) {
    return { excess: "has more than 5,000 components.", pageSizes, lengths };
  }
  const references = new Map(
    [...components].map(([id, item]) => [id, referencesOf(item, catalog)]),
  );
  let excess: string | undefined;
  let nodes = 0;

  /** The number of nodes that are on show at once, from this one down. */
  function visit(id: string, scope: unknown, depth: number): number {
    if (++nodes > MAX_NODES) excess = "expands to more than 50,000 nodes.";
    else if (depth > MAX_DEPTH) excess = "contains itself, or is nested more than 64 deep.";
    const targets = references.get(id) ?? [];
    let children = 0;
    let shown = 0;
    for (const { id: child, list } of targets) {
      const scopes = list ? list.keys.reduce(childOf, list.isAbsolute ? data : scope) : [scope];
      for (let i = 0; !excess && Array.isArray(scopes) && i < scopes.length; i++, children++) {
        shown += visit(child, scopes[i], depth + 1);
      }
    }
    if (children > (lengths.get(id) ?? 0)) lengths.set(id, children);
    const mayBePaged = shown > UNPAGED_NODES && (targets[0]?.list || children > FEW_CHILDREN);
    if (!mayBePaged || !components.get(id)?.children) return shown + 1;
    const each = shown / children;
    const usual = PAGE_SIZES.find((size) => size * each <= PAGE_NODES) ?? 1;
    const kept = before.pageSizes.get(id) ?? Math.max(before.lengths.get(id) ?? 0, usual);
    const size = kept * each <= KEPT_NODES && kept * 4 >= usual ? kept : usual;
    pageSizes.set(id, Math.min(size, pageSizes.get(id) ?? size));
    return size * each + 1;
  }
  visit("root", data, 1);
  return { excess, pageSizes, lengths };
}
