/** Two people may each add a fact, a column or a decision of one name. Those are twins: one thing with two ids. */

import { byKey, type Fields, isFields, isKeyedList, keyOf } from "./tree.ts";

/** By the id that I gave, the id that they gave. */
export type IdMatches = Map<string, string>;

/** The lists in which a name stands for one thing, and the field that holds it. */
const NAMED_BY: Record<string, string> = {
  facts: "name",
  decisions: "name",
  types: "name",
  fields: "name",
  inputs: "expression",
  outputs: "name",
};
const LINKS = ["id", "requires", "entry"];

export function matchIds(
  base: unknown,
  mine: unknown,
  theirs: unknown,
  field = "",
  found: IdMatches = new Map(),
): IdMatches {
  if (mine === base || theirs === base) return found;
  if (isFields(mine) && isFields(theirs)) {
    // Two tables that were made apart have rules that must not be mixed, so nor are their columns.
    if (keyOf(mine) !== keyOf(theirs) && field === "logic") return found;
    for (const name of Object.keys(mine)) matchIds((base as Fields)?.[name], mine[name], theirs[name], name, found);
  } else if (field in NAMED_BY && isKeyedList(mine) && isKeyedList(theirs)) {
    const [old, own, other] = [Array.isArray(base) ? base : [], mine, theirs].map((list) => byKey(list as Fields[]));
    const nameOf = (item: Fields) => String(item[NAMED_BY[field]] ?? "").trim();
    const added = [...other].filter(([id]) => !old.has(id) && !own.has(id));
    const free = new Map(added.toReversed().map(([id, item]) => [nameOf(item), id]));
    for (const [id, item] of own) {
      const match = old.has(id) || other.has(id) || !nameOf(item) ? undefined : free.get(nameOf(item));
      if (match && free.delete(nameOf(item))) found.set(id, match);
      matchIds(old.get(id), item, other.get(match ?? id), "", found);
    }
  }
  return found;
}

/** With their ids in place of mine. Parts that hold none are not copied. */
export function withTheirIds<T>(part: T, matches: IdMatches, field = ""): T {
  if (!matches.size || !part) return part;
  if (typeof part === "string") return (LINKS.includes(field) && matches.get(part) || part) as T;
  if (Array.isArray(part)) {
    const items = part.map((item) => withTheirIds(item, matches, field));
    return items.every((item, n) => item === part[n]) ? part : items as T;
  }
  const old = part as Fields;
  if (!isFields(old) || (field === "cells" && !matches.keys().some((id) => id in old))) return part;
  const fields = Object.entries(old).map(([name, value]): [string, unknown] =>
    field === "cells" ? [matches.get(name) ?? name, value] : [name, withTheirIds(value, matches, name)]
  );
  return fields.every(([name, value]) => value === old[name]) ? part : Object.fromEntries(fields) as T;
}
