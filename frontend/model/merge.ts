/** A three-way merge of documents. It serves two editors at once, recovered work, and undo. */

import { deepEqual } from "fast-equals";
import { isTable, type Table } from "./document.ts";

/** Both sides changed the same thing. `path` holds field names and ids. A removed thing is undefined. */
export interface Collision {
  path: string[];
  mine: unknown;
  theirs: unknown;
}

export type Side = "mine" | "theirs";
export type Settle = (collision: Collision) => Side;
type Fields = Record<string, unknown>;

/** The last step of the path of a collision between two orders of one list. */
export const ORDER = "(order)";

export function merge<T>(base: T, mine: T, theirs: T, settle: Settle, path: string[] = []): T {
  if (deepEqual(mine, base)) return theirs;
  if (deepEqual(theirs, base) || deepEqual(mine, theirs)) return mine;
  let sides: unknown[] = [base, mine, theirs];
  if (sides.every(isKeyedList)) return mergeLists(sides, settle, path) as T;
  if (sides.every(isFields) && (mine as Fields).kind === (theirs as Fields).kind) {
    if (sides.every(isTable)) sides = settleRemovedColumns(sides as unknown as Table[], settle, path);
    return mergeFields(sides as Fields[], settle, path) as T;
  }
  return settle({ path, mine, theirs }) === "mine" ? mine : theirs;
}

export function keyOf(item: unknown): string | undefined {
  return (isFields(item) ? item.id ?? item.key : item) as string | undefined;
}

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function isKeyedList(value: unknown): value is unknown[] {
  return Array.isArray(value) && value.every((item) => typeof keyOf(item) === "string") &&
    new Set(value.map(keyOf)).size === value.length;
}

function mergeFields([base, mine, theirs]: Fields[], settle: Settle, path: string[]): Fields {
  const merged = Object.keys({ ...theirs, ...mine }).map((name) =>
    [name, merge(base[name], mine[name], theirs[name], settle, [...path, name])] as const
  );
  return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
}

function mergeLists(lists: unknown[][], settle: Settle, path: string[]): unknown[] {
  const [base, mine, theirs] = lists.map((list) => new Map(list.map((item) => [keyOf(item)!, item])));
  const order = (side: Map<string, unknown>) =>
    [...side.keys()].filter((key) => base.has(key) && mine.has(key) && theirs.has(key));
  const iMoved = !deepEqual(order(mine), order(base));
  const clash = iMoved && !deepEqual(order(theirs), order(base)) && !deepEqual(order(theirs), order(mine));
  const mineLeads = clash
    ? settle({ path: [...path, ORDER], mine: "Your order", theirs: "Their order" }) === "mine"
    : iMoved;
  const keys = mineLeads ? weave([...mine.keys()], [...theirs.keys()]) : weave([...theirs.keys()], [...mine.keys()]);
  return keys
    .map((key) => merge(base.get(key), mine.get(key), theirs.get(key), settle, [...path, key]))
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

/** A column that one side removed while the other filled its cells is one question, not one for each cell. */
function settleRemovedColumns([base, mine, theirs]: Table[], settle: Settle, path: string[]): Table[] {
  const sides = { mine, theirs };
  for (const list of ["inputs", "outputs"] as const) {
    for (const { id } of base[list]) {
      const [inMine, inTheirs] = [sides.mine, sides.theirs].map((side) => side[list].find((c) => c.id === id));
      if (Boolean(inMine) === Boolean(inTheirs)) continue;
      const [keeper, remover]: Side[] = inMine ? ["mine", "theirs"] : ["theirs", "mine"];
      const before = new Map(base.rules.map((rule) => [rule.id, rule.cells[id]]));
      const used = sides[keeper].rules.some((rule) => rule.cells[id] !== before.get(rule.id));
      if (!used) continue;
      if (settle({ path: [...path, list, id], mine: inMine, theirs: inTheirs }) === keeper) {
        const columns = [...sides[remover][list]];
        const at = base[list].findIndex((column) => column.id === id);
        columns.splice(at, 0, base[list][at]);
        sides[remover] = { ...withCells(sides[remover], id, before), [list]: columns };
      } else {
        sides[keeper] = {
          ...withCells(sides[keeper], id, before),
          [list]: sides[keeper][list].filter((c) => c.id !== id),
        };
      }
    }
  }
  return [base, sides.mine, sides.theirs];
}

function withCells(table: Table, column: string, texts: Map<string, string | undefined>): Table {
  const rules = table.rules.map((rule) => {
    const { [column]: _, ...cells } = rule.cells;
    const text = texts.get(rule.id);
    return { ...rule, cells: text === undefined ? cells : { ...cells, [column]: text } };
  });
  return { ...table, rules };
}
