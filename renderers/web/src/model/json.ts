// Reading, comparing and updating JSON values without changing them.

import type { z } from "zod";

export type JsonObject = Readonly<Record<string, unknown>>;

const MAX_DEPTH = 256;
const FORBIDDEN_KEYS = new Set(["__proto__", "constructor", "prototype"]);

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The items that fit `schema`, so that one odd item does not cost the whole list. */
export function itemsOf<T>(schema: z.ZodType<T, z.ZodTypeDef, unknown>, list: unknown): T[] {
  if (!Array.isArray(list)) return [];
  return list.flatMap((item) => {
    const parsed = schema.safeParse(item);
    return parsed.success ? [parsed.data] : [];
  });
}

/** Any value as the text that A2UI prescribes for it. */
export function textOf(value: unknown): string {
  if (value === null || value === undefined) return "";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** Deep equality. Values too deep to walk count as different. */
export function equal(a: unknown, b: unknown, depth = 0): boolean {
  if (Object.is(a, b)) return true;
  if (depth > MAX_DEPTH) return false;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, i) => equal(item, b[i], depth + 1));
  }
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && equal(a[key], b[key], depth + 1))
  );
}

export const sameItems = (a: readonly unknown[], b: readonly unknown[]) =>
  a.length === b.length && a.every((item, i) => item === b[i]);

/** A deep copy that shares its strings, which `structuredClone` would spend most of its time on. */
export function copyOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyOf);
  if (!isObject(value)) return value;
  const copy = { ...value };
  for (const key in copy) if (typeof copy[key] === "object") copy[key] = copyOf(copy[key]);
  return copy;
}

export function keysOf(pointer: string): string[] {
  const keys = pointer.split("/").filter(Boolean);
  return keys.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

export function childOf(container: unknown, key: string): unknown {
  if (typeof container !== "object" || container === null) return undefined;
  return Object.hasOwn(container, key) ? (container as JsonObject)[key] : undefined;
}

export function valueAt(root: unknown, pointer: string): unknown {
  return keysOf(pointer).reduce(childOf, root);
}

/**
 * `root` with `value` at `pointer`; `undefined` removes the key. Containers in `fresh` were made by
 * this same batch of writes and are changed in place, so adding rows one by one stays linear.
 */
export function withValue(root: unknown, pointer: string, value: unknown, fresh: WeakSet<object>) {
  const keys = keysOf(pointer);
  if (keys.length > MAX_DEPTH || keys.some((key) => FORBIDDEN_KEYS.has(key))) {
    throw new Error(`The data path ${pointer.slice(0, 80)} is not allowed.`);
  }
  const write = (node: unknown, depth: number): unknown => {
    const key = keys[depth];
    if (key === undefined) return value;
    const child = write(childOf(node, key), depth + 1);
    const isIndex = /^(0|[1-9]\d{0,5})$/.test(key);
    if (Array.isArray(node) || (isIndex && !isObject(node))) {
      if (!isIndex) throw new Error(`The data path ${pointer.slice(0, 80)} is not an index.`);
      const list: unknown[] = !Array.isArray(node) ? [] : fresh.has(node) ? node : node.slice();
      fresh.add(list);
      list[Number(key)] = child;
      return list;
    }
    const object: Record<string, unknown> = !isObject(node)
      ? {}
      : fresh.has(node)
        ? node
        : { ...node };
    fresh.add(object);
    if (child === undefined) delete object[key];
    else object[key] = child;
    return object;
  };
  return write(root, 0);
}

/** The pointers at which two values differ. A list that changed length differs as a whole. */
export function differences(before: unknown, after: unknown, pointer = ""): string[] {
  if (before === after) return [];
  const sameShape =
    (isObject(before) && isObject(after)) ||
    (Array.isArray(before) && Array.isArray(after) && before.length === after.length);
  if (!sameShape) return [pointer || "/"];
  const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])];
  const changed = keys.filter((key) => !equal(childOf(before, key), childOf(after, key)));
  if (changed.some((key) => key === "" || FORBIDDEN_KEYS.has(key))) return [pointer || "/"];
  return changed.flatMap((key) => {
    const escaped = key.replaceAll("~", "~0").replaceAll("/", "~1");
    return differences(childOf(before, key), childOf(after, key), `${pointer}/${escaped}`);
  });
}
