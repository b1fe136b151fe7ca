// The limits on a surface's tree. They are checked here too, since the server may be anybody's.

import { type Catalog, type ComponentApi, extractRefFields } from "@a2ui/web_core/v0_9";
import { childOf, isObject, valueAt } from "@/model/json";
import type { Component, Surface } from "@/model/surface";

const MAX_COMPONENTS = 5000;
const MAX_DEPTH = 64;
const MAX_NODES = 50_000;

export interface Reference {
  readonly id: string;
  /** For a template: the list that has one instance per item. */
  readonly path?: string;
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
    return [{ id: target.componentId, path: String(target.path) }];
  });
}

/** Why the surface must not be drawn, if it must not. Takes at most `MAX_NODES` steps. */
export function excessOf(
  { components, data }: Pick<Surface, "components" | "data">,
  catalog: Catalog<ComponentApi>,
): string | undefined {
  if (components.size > MAX_COMPONENTS) return "has more than 5,000 components.";
  const references = new Map(
    [...components].map(([id, item]) => [id, referencesOf(item, catalog)]),
  );
  let nodes = 0;
  const visit = (id: string, scope: string, depth: number): string | undefined => {
    if (++nodes > MAX_NODES) return "expands to more than 50,000 nodes.";
    if (depth > MAX_DEPTH) return "contains itself, or is nested more than 64 deep.";
    for (const { id: child, path } of references.get(id) ?? []) {
      const listPath = path?.startsWith("/") ? path : path === "." ? scope : `${scope}/${path}`;
      const list = path === undefined ? [scope] : valueAt(data, listPath);
      for (let i = 0; Array.isArray(list) && i < list.length; i++) {
        const excess = visit(child, path === undefined ? scope : `${listPath}/${i}`, depth + 1);
        if (excess) return excess;
      }
    }
    return undefined;
  };
  return visit("root", "", 1);
}
