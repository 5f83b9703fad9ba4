/** A three-way merge of documents. It serves two editors at once, recovered work, and undo. */

import { deepEqual } from "fast-equals";
import { isTable, type Table } from "./document.ts";
import { byKey, fieldOf, type Fields, isFields, isKeyedList, keyOf } from "./tree.ts";

/** Both sides changed the same thing. `path` holds field names and ids. A removed thing is undefined. */
export interface Conflict {
  path: string[];
  mine: unknown;
  theirs: unknown;
}

export type Side = "mine" | "theirs";
export type Resolver = (conflict: Conflict) => Side;

/** The last step of the path of a conflict between two orders of one list. */
export const ORDER = "(order)";

export function merge<T>(base: T, mine: T, theirs: T, resolve: Resolver, path: string[] = []): T {
  if (deepEqual(mine, base)) return theirs;
  if (deepEqual(theirs, base) || deepEqual(mine, theirs)) return mine;
  let sides: unknown[] = [base, mine, theirs];
  if (base === undefined) {
    // Both added it. What one of them left blank, the other fills.
    if (isBlank(mine) || isBlank(theirs)) return isBlank(mine) ? theirs : mine;
    if (Array.isArray(mine)) sides[0] = [];
    else if (keyOf(mine) === keyOf(theirs)) sides[0] = {};
  }
  if (sides.every(isKeyedList)) return mergeLists(sides, resolve, path) as T;
  if (sides.every(isFields) && kindOf(mine as Fields) === kindOf(theirs as Fields)) {
    if (sides.every(isTable)) {
      sides = mergeRemovedColumns(mergeHitPolicy(sides as unknown as Table[], resolve, path), resolve, path);
    }
    return mergeFields(sides as Fields[], resolve, path) as T;
  }
  return resolve({ path, mine, theirs }) === "mine" ? mine : theirs;
}

const isBlank = (value: unknown) => value === "" || value === false || value === null;

/** Of a piece of logic. A rule's cells have no id, though a column may be called `kind`. */
const kindOf = ({ id, kind }: Fields) => id === undefined ? undefined : kind;

function mergeFields([base, mine, theirs]: Fields[], resolve: Resolver, path: string[]): Fields {
  const merged = Object.keys({ ...theirs, ...mine }).map((name) =>
    [name, merge(fieldOf(base, name), fieldOf(mine, name), fieldOf(theirs, name), resolve, [...path, name])] as const
  );
  return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
}

function mergeLists(lists: unknown[][], resolve: Resolver, path: string[]): unknown[] {
  const [base, mine, theirs] = lists.map(byKey);
  const order = (side: Map<string, unknown>) =>
    [...side.keys()].filter((key) => base.has(key) && mine.has(key) && theirs.has(key));
  const iMoved = !deepEqual(order(mine), order(base));
  const clash = iMoved && !deepEqual(order(theirs), order(base)) && !deepEqual(order(theirs), order(mine));
  const mineLeads = clash
    ? resolve({ path: [...path, ORDER], mine: "Your order", theirs: "Their order" }) === "mine"
    : iMoved;
  const keys = mineLeads ? weave([...mine.keys()], [...theirs.keys()]) : weave([...theirs.keys()], [...mine.keys()]);
  return keys
    .map((key) => merge(base.get(key), mine.get(key), theirs.get(key), resolve, [...path, key]))
    .filter((item) => item !== undefined);
}

/** The keys of `leading`, with each key that only `other` has placed after the one it follows there. */
function weave(leading: string[], other: string[]): string[] {
  const first: string[] = [];
  const followers = new Map(leading.map((key) => [key, [] as string[]]));
  let run = first;
  for (const key of other) {
    if (followers.has(key)) run = followers.get(key)!;
    else run.push(key);
  }
  return first.concat(leading.flatMap((key) => [key, ...followers.get(key)!]));
}

/** A hit policy and its aggregation are one choice. */
function mergeHitPolicy(tables: Table[], resolve: Resolver, path: string[]): Table[] {
  const [base, mine, theirs] = tables.map(({ hit_policy, aggregation }) => `${hit_policy} ${aggregation ?? ""}`.trim());
  const chosen = merge(base, mine, theirs, resolve, [...path, "hit_policy"]);
  const { hit_policy, aggregation } = tables[chosen === mine ? 1 : 2];
  return tables.map((table) => ({ ...table, hit_policy, aggregation }));
}

/**
 * A column that one side removed while the other changed it or its cells is one question, not one for each cell.
 * Afterwards both sides have it or neither has, so that losing a cell does not count as a change to a rule.
 */
function mergeRemovedColumns([base, mine, theirs]: Table[], resolve: Resolver, path: string[]): Table[] {
  const sides = { mine, theirs };
  for (const list of ["inputs", "outputs"] as const) {
    for (const [at, column] of [...base[list].entries()].toReversed()) {
      const { id } = column;
      const [inMine, inTheirs] = [sides.mine, sides.theirs].map((side) => side[list].find((c) => c.id === id));
      if (inMine && inTheirs) continue;
      const [keeper, remover]: Side[] = inMine ? ["mine", "theirs"] : ["theirs", "mine"];
      const kept = inMine ?? inTheirs;
      const before = new Map(base.rules.map((rule) => [rule.id, rule.cells[id]]));
      const used = kept &&
        (!deepEqual(kept, column) || sides[keeper].rules.some((rule) => rule.cells[id] !== before.get(rule.id)));
      if (used && resolve({ path: [...path, list, id], mine: inMine, theirs: inTheirs }) === keeper) {
        const columns = sides[remover][list];
        const following = new Set(base[list].slice(at + 1).map(keyOf));
        const next = columns.findIndex((other) => following.has(other.id));
        const restored = (columns as unknown[]).toSpliced(next < 0 ? columns.length : next, 0, column);
        sides[remover] = { ...withCells(sides[remover], id, before), [list]: restored };
      } else {
        [base, sides.mine, sides.theirs] = [base, sides.mine, sides.theirs].map((table) => ({
          ...withCells(table, id, new Map()),
          [list]: table[list].filter((other) => other.id !== id),
        }));
      }
    }
  }
  return [base, sides.mine, sides.theirs];
}

function withCells(table: Table, column: string, texts: Map<string, string | undefined>): Table {
  const rules = table.rules.map((rule) => {
    const text = texts.get(rule.id);
    if (text === rule.cells[column]) return rule;
    const { [column]: _, ...cells } = rule.cells;
    return { ...rule, cells: text === undefined ? cells : { ...cells, [column]: text } };
  });
  return { ...table, rules };
}
