/** A document as a tree: objects have fields, and the items of most lists have an id or a key. */

import { deepEqual } from "fast-equals";

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Users name some fields, and a fact called `constructor` must not find that of all objects. */
export const fieldOf = (fields: unknown, name: string) =>
  isFields(fields) && Object.hasOwn(fields, name) ? fields[name] : undefined;

/** A text, such as an id in a list of links, is its own key. */
export function keyOf(item: unknown): string | undefined {
  const key = isFields(item) ? item.id ?? item.key : item;
  return typeof key === "string" ? key : undefined;
}

export function isKeyedList(value: unknown): value is unknown[] {
  if (!Array.isArray(value)) return false;
  const keys = new Set(value.map(keyOf));
  return keys.size === value.length && !keys.has(undefined);
}

export const byKey = <T>(list: T[]) => new Map(list.map((item) => [keyOf(item)!, item]));

/** `path` holds field names and keys. */
export function partAt(whole: unknown, path: string[]): unknown {
  return path.reduce(
    (part, step) => Array.isArray(part) ? part.find((item) => keyOf(item) === step) : fieldOf(part, step),
    whole,
  );
}

/** `fresh`, made of the parts of `old` wherever they are equal. Many states of a large table then take little memory. */
export function shareStructure<T>(old: unknown, fresh: T): T {
  if (deepEqual(old, fresh)) return old as T;
  if (Array.isArray(old) && Array.isArray(fresh)) {
    const items = byKey(old);
    return fresh.map((item) => shareStructure(items.get(keyOf(item)!), item)) as T;
  }
  if (!isFields(old) || !isFields(fresh)) return fresh;
  return Object.fromEntries(Object.entries(fresh).map(([name, part]) => [name, shareStructure(old[name], part)])) as T;
}
