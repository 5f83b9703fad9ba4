/** What the grid shows of the open table, and what is selected. `y` counts the rows in view, not the rules. */

import { computed, signal } from "@preact/signals";
import { cellText, type Column, columnsOf } from "../model/columns.ts";
import { display } from "../model/display.ts";
import type { Rule } from "../model/document.ts";
import { decision, doc, type Point, selection, table } from "../model/store.ts";
import { page } from "../sync/server.ts";

export interface Row {
  rule: Rule;
  /** The rule's place in the table, from 0. */
  index: number;
}

export const search = signal("");
/** As in a spreadsheet, a filter is applied once: a rule does not vanish while it is being edited. */
export const filter = signal({ label: "", hidden: new Set<string>() });

export const columns = computed(() => table.value ? columnsOf(table.value, doc.value) : []);
export const rows = computed<Row[]>(() =>
  (table.value?.rules ?? []).map((rule, index) => ({ rule, index })).filter((row) =>
    !filter.value.hidden.has(row.rule.id)
  )
);
/** Below the last rule is a blank row, and typing in it adds a rule. */
export const rowCount = computed(() => rows.value.length + (page.readonly ? 0 : 1));

function within({ x, y }: Point): Point {
  return { x: Math.max(0, Math.min(x, columns.value.length - 1)), y: Math.max(0, Math.min(y, rowCount.value - 1)) };
}

/** The store counts all rules. One that the filter hides gives way to the next. */
function inView({ x, y }: Point): Point {
  const row = rows.value.findIndex(({ index }) => index >= y);
  return within({ x, y: row < 0 ? rows.value.length : row });
}

function inTable(point: Point): Point {
  const { x, y } = within(point);
  return { x, y: rows.value[y]?.index ?? table.value?.rules.length ?? 0 };
}

export const active = computed(() => inView(selection.value.anchor));
export const head = computed(() => inView(selection.value.head));
export const activeRow = computed<Row | undefined>(() => rows.value[active.value.y]);
export const activeColumn = computed(() => columns.value[active.value.x]);
export const range = computed(() => {
  const [a, b] = [active.value, head.value];
  return { x: Math.min(a.x, b.x), y: Math.min(a.y, b.y), x1: Math.max(a.x, b.x), y1: Math.max(a.y, b.y) };
});
export const selectedRows = computed(() => rows.value.slice(range.value.y, range.value.y1 + 1));
export const selectedColumns = computed(() => columns.value.slice(range.value.x, range.value.x1 + 1));

/** The view follows the head, unless a whole row or column is taken: its far end is of no interest. */
export function select(anchor: Point, head = anchor, follow = true): void {
  selection.value = { anchor: inTable(anchor), head: inTable(head), still: !follow };
}

export function focusGrid(): void {
  document.getElementById("cell-input")?.focus({ preventScroll: true });
}

export function showOnly(label: string, keeps: (rule: Rule) => boolean): void {
  filter.value = { label, hidden: new Set(table.value?.rules.filter((rule) => !keeps(rule)).map(({ id }) => id)) };
  select({ x: active.value.x, y: 0 });
}

export function showAll(): void {
  const index = activeRow.value?.index ?? 0;
  filter.value = { label: "", hidden: new Set() };
  select({ x: active.value.x, y: index });
}

// Ids of rules mean nothing in another table, however it came to be opened.
const shown = computed(() => decision.value?.id);
shown.subscribe(() => {
  filter.value = { label: "", hidden: new Set() };
  search.value = "";
});

/** Selects a cell by ids, dropping a filter that hides it. */
export function reveal(rule?: string, column?: string): void {
  if (rule && filter.value.hidden.has(rule)) showAll();
  select({ x: columns.value.findIndex(({ id }) => id === column), y: rows.value.findIndex((r) => r.rule.id === rule) });
}

export function isFound(rule: Rule, column: Column): boolean {
  const wanted = search.value.trim().toLowerCase();
  const text = cellText(rule, column);
  if (!wanted || !text) return false;
  return text.toLowerCase().includes(wanted) || display(text, column.type).text.toLowerCase().includes(wanted);
}

/** Moves to the next cell that holds the searched text, or the one before. Tells whether there is one. */
export function findNext(step: 1 | -1): boolean {
  const width = columns.value.length;
  const count = width * rows.value.length;
  for (let n = 1; n <= count; n++) {
    const at = (active.value.y * width + active.value.x + n * step + count) % count;
    const point = { x: at % width, y: Math.floor(at / width) };
    if (isFound(rows.value[point.y].rule, columns.value[point.x])) return select(point), true;
  }
  return false;
}
