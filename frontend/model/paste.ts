/** What a block of cells from the clipboard does to a table. */

import type { Heading } from "../api.gen.ts";
import { subjectsOf } from "./columns.ts";
import { type Doc, newId, type Table } from "./document.ts";
import type { Range } from "./selection.ts";

export interface PasteTarget {
  area: Range;
  textAt(x: number, y: number): string;
}

/**
 * Where cells land, or why they cannot. `titles` are those of all the table's columns.
 * A first row that repeats the titles is left out, and a selection that is a multiple of the block is tiled with it.
 */
export function pasteTarget(cells: string[][], { x, y, x1, y1 }: Range, titles: string[]): PasteTarget | string {
  const alike = (text: string, n: number) => text.trim().toLowerCase() === titles[x + n]?.toLowerCase();
  const block = cells.length > 1 && cells[0].length > 1 && cells[0].every(alike) ? cells.slice(1) : cells;
  const height = block.length;
  const width = block.reduce((most, row) => Math.max(most, row.length), 0);
  const room = titles.length - x;
  if (block.some((row) => row.slice(room).some((text) => text.trim()))) {
    return `The block has ${width} columns, and there is room for ${room} from here. Add columns, or start further left.`;
  }
  const tiles = (x1 - x + 1) % width === 0 && (y1 - y + 1) % height === 0;
  return {
    area: tiles ? { x, y, x1, y1 } : { x, y, x1: x + Math.min(width, room) - 1, y1: y + height - 1 },
    textAt: (column, row) => block[(row - y) % height][(column - x) % width] ?? "",
  };
}

/** A table that nobody has begun: a block that is pasted into it brings its own columns. */
export function isEmptyTable({ inputs, outputs, rules }: Table): boolean {
  return !inputs.length && outputs.length <= 1 &&
    rules.every(({ cells, reason }) => !reason && !Object.keys(cells).length);
}

/** Of each condition in a pasted table: its heading, and the name that the importer gave it. */
export const headingsIn = (imported: Doc) =>
  (imported.decisions[0].logic as Table).inputs.flatMap(({ label, expression }) => [label || expression, expression]);

/**
 * Gives `table` the columns and rules of the one table in `imported`. Its facts are added, unless `draft` has them.
 * `readings` are those of `headingsIn`.
 */
export function adoptTable(draft: Doc, table: Table, imported: Doc, readings: Heading[]): void {
  const source = imported.decisions[0].logic as Table;
  const ids = new Map([...source.inputs, ...source.outputs].map(({ id }) => [id, newId("column")]));
  const inputs = source.inputs.map((input, n) => {
    const heading = input.label || input.expression;
    const known = readings.slice(2 * n, 2 * n + 2).find(({ kind }) => kind === "known")?.name;
    const column = { ...input, id: ids.get(input.id)! };
    return known ? { ...column, expression: known, label: heading === known ? "" : heading, type: "" } : column;
  });
  const tested = (columns: Table["inputs"], name: string) => columns.some(({ expression }) => expression === name);
  const taken = subjectsOf(draft, table).map(({ name }) => name);
  const facts = imported.facts.filter(({ name }) =>
    !taken.includes(name) && (tested(inputs, name) || !tested(source.inputs, name))
  );
  draft.facts.push(...facts.map((fact) => ({ ...fact, id: newId("fact") })));
  Object.assign(table, {
    hit_policy: source.hit_policy,
    aggregation: source.aggregation,
    inputs,
    outputs: source.outputs.map((output) => ({ ...output, id: ids.get(output.id) })),
    rules: source.rules.map(({ reason, cells }) => ({
      id: newId("rule"),
      reason,
      cells: Object.fromEntries(Object.entries(cells).map(([id, text]) => [ids.get(id), text])),
    })),
  });
}
