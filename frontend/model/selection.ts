/** The selected cells. Through every change of the table they stay with their rules and columns, by id. */

import { REASON } from "./columns.ts";
import type { Table } from "./document.ts";

export interface Point {
  x: number;
  y: number;
}

/** Cells from one corner to the other, both included. */
export type Range = Point & { x1: number; y1: number };

/**
 * `anchor` is the active cell, and `head` the opposite corner of the range.
 * `y` counts all rules, whatever a filter hides. After the last comes the blank row.
 */
export interface Selection {
  anchor: Point;
  head: Point;
  /** The view stays where it is. */
  still?: boolean;
}

/** A cell by its ids. The blank row has no rule. */
export interface Cell {
  rule?: string;
  column: string;
}

export const FIRST_CELL: Selection = { anchor: { x: 0, y: 0 }, head: { x: 0, y: 0 } };

function idsOf({ inputs, outputs, rules }: Table): Record<keyof Point, (string | undefined)[]> {
  return { x: [...inputs, ...outputs, REASON].map(({ id }) => id), y: [...rules.map(({ id }) => id), undefined] };
}

export function cellAt({ x, y }: Point, table: Table): Cell {
  return { rule: table.rules[y]?.id, column: idsOf(table).x[x] ?? REASON.id };
}

export function pointOf({ rule, column }: Cell, table: Table): Point | undefined {
  const ids = idsOf(table);
  const point = { x: ids.x.indexOf(column), y: ids.y.indexOf(rule) };
  return point.x >= 0 && point.y >= 0 ? point : undefined;
}

/**
 * Where a selection of the table `from` lies in the table `to`. A range whose cells no longer stand together shrinks to
 * its active cell, so that it takes in nothing that was not chosen. A cell that is gone gives way to the next.
 */
export function follow(selection: Selection, from: Table, to: Table): Selection {
  const [before, after] = [idsOf(from), idsOf(to)];
  const along = (axis: keyof Point): [number, number] => {
    const [old, now] = [before[axis], after[axis]];
    const [anchor, head] = [selection.anchor[axis], selection.head[axis]].map((at) => Math.min(at, old.length - 1));
    const places = new Map(now.map((id, at) => [id, at]));
    // A faulty file may repeat an id.
    const placeOf = (at: number) => now[at] === old[at] && at < now.length ? at : places.get(old[at]);
    const all = old.map((_, at) => placeOf(at));
    const active = all.slice(anchor).find((at) => at !== undefined)!;
    const chosen = all.slice(Math.min(anchor, head), Math.max(anchor, head) + 1).filter((at) => at !== undefined);
    const [first, last] = [chosen[0], chosen.at(-1)];
    if (!chosen.every((at, n) => at === first + n) || (active !== first && active !== last)) return [active, active];
    return [active, active === first ? last! : first];
  };
  const [[x, x1], [y, y1]] = [along("x"), along("y")];
  return { anchor: { x, y }, head: { x: x1, y: y1 } };
}
