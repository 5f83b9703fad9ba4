/** What makes one JSON value of another. The server applies it too (decisions/editor/deltas.py). */

import { deepEqual } from "fast-equals";
import type { Delta } from "../api.gen.ts";
import { fieldOf, isFields, keyOf } from "../model/tree.ts";

/** Nothing if they are equal. */
export function diff(old: unknown, fresh: unknown): Delta | undefined {
  if (Array.isArray(old) && Array.isArray(fresh)) return deepEqual(old, fresh) ? undefined : diffLists(old, fresh);
  if (!isFields(old) || !isFields(fresh)) return old === fresh ? undefined : { set: fresh };
  const fields = Object.keys({ ...old, ...fresh })
    .map((name) => {
      const [was, is] = [fieldOf(old, name), fieldOf(fresh, name)];
      return [name, is === undefined && was !== undefined ? null : diff(was, is)];
    })
    .filter(([, delta]) => delta !== undefined);
  return fields.length ? { fields: Object.fromEntries(fields) } : undefined;
}

function diffLists(old: unknown[], fresh: unknown[]): Delta {
  const keyed = (item: unknown) => isFields(item) && keyOf(item) !== undefined;
  const places = new Map(old.flatMap((item, at) => keyed(item) ? [[keyOf(item), at]] : []));
  // Items with no key, such as a rule's cells, go by their place: from the start while they agree, then from the end.
  let agreed = 0;
  while (agreed < old.length && !keyed(old[agreed]) && deepEqual(old[agreed], fresh[agreed])) agreed++;
  const items: Delta["items"] = [];
  for (const [n, item] of fresh.entries()) {
    const at = keyed(item) ? places.get(keyOf(item)) : n < agreed ? n : n + old.length - fresh.length;
    if (at === undefined || (!keyed(item) && ((n >= agreed && at < agreed) || keyed(old[at])))) {
      items.push({ set: item });
      continue;
    }
    places.delete(keyOf(item));
    const delta = deepEqual(old[at], item) ? undefined : diff(old[at], item);
    const last = items.at(-1);
    if (delta) items.push("set" in delta ? delta : { at, ...delta });
    else if (Array.isArray(last) && last[1] === at) last[1]++;
    else items.push([at, at + 1]);
  }
  return { items };
}

/** An object or a list that is absent counts as empty, since the server's form leaves those out. */
export function apply(old: unknown, { set, fields, items }: Delta): unknown {
  if (items) {
    const list = (old ?? []) as unknown[];
    return items.flatMap((item) => Array.isArray(item) ? list.slice(...item) : [apply(list[item.at ?? -1], item)]);
  }
  if (!fields) return set;
  const fresh = new Map(Object.entries(old ?? {}));
  for (const [name, delta] of Object.entries(fields)) {
    if (delta) fresh.set(name, apply(fresh.get(name), delta));
    else fresh.delete(name);
  }
  return Object.fromEntries(fresh);
}
