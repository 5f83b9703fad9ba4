/** Changes to the open table. Each is one step of undo. */

import { cellText, type Column } from "../model/columns.ts";
import { clipboardText, editText } from "../model/display.ts";
import { ANY, newId, type Rule, type Table } from "../model/document.ts";
import { typed } from "../model/parsed.ts";
import { changeDecision, doc, notice, type Point, type Range, table } from "../model/store.ts";
import { active, columns, filter, head, range, rows, select, selectedColumns, selectedRows } from "./view.ts";

export function changeTable(recipe: (draft: Table) => unknown, group?: string): void {
  changeDecision((draft) => recipe(draft.logic as Table), group);
}

/** The list is replaced whole: moving thousands of rules inside a draft would make a proxy of each. */
export function setRules(rules: Rule[]): void {
  changeTable((draft) => draft.rules = rules);
}

export const blankRule = (): Rule => ({ id: newId("rule"), reason: "", cells: {} });

function withCell({ uneven: _, ...rule }: Rule, column: Column, text: string): Rule {
  if (column.role === "reason") return { ...rule, reason: text };
  const { [column.id]: __, ...cells } = rule.cells;
  const blank = !text || (column.role === "when" && text === ANY);
  return { ...rule, cells: blank ? cells : { ...cells, [column.id]: text } };
}

/** What a cell holds after someone has typed `text` into it. */
export const asTyped = (text: string, column: Column) => column.role === "reason" ? text : typed(text);

/** Sets each cell of an area to what `text` gives, adding rules where the area reaches below the last one. */
export function write({ x, y, x1, y1 }: Range, text: (at: Point, column: Column) => string): void {
  const rules = [...table.value!.rules];
  let changed = false;
  for (let row = y; row <= y1; row++) {
    const index = rows.value[row]?.index ?? rules.length;
    const before = rules[index] ?? blankRule();
    let rule = before;
    columns.value.slice(x, x1 + 1).forEach((column, n) => {
      const next = text({ x: x + n, y: row }, column);
      if (next !== cellText(rule, column)) rule = withCell(rule, column, next);
    });
    // A blank new rule would match everything, so a blank row adds none.
    if (rule !== before) [rules[index], changed] = [rule, true];
  }
  if (changed) setRules(rules);
}

export function textAt({ x, y }: Point): string {
  return rows.value[y] ? cellText(rows.value[y].rule, columns.value[x]) : "";
}

/** What an input for the cell starts with. */
export function editTextAt(at: Point): string {
  const { role, type } = columns.value[at.x];
  return role === "reason" ? textAt(at) : editText(textAt(at), type, role === "when");
}

/** What to paste, in any column, to get the same cell again. */
export function clipboardTextAt(at: Point): string {
  const { role, type } = columns.value[at.x];
  return role === "reason" ? textAt(at) : clipboardText(textAt(at), type);
}

/** Repeats the cells of `source` over `target`. Text that lands in another column is read by that column's type. */
export function fill(source: Range, target: Range): void {
  const wrap = (at: number, from: number, to: number) => {
    const size = to - from + 1;
    return from + ((at - from) % size + size) % size;
  };
  write(target, (at, column) => {
    const from = { x: wrap(at.x, source.x, source.x1), y: wrap(at.y, source.y, source.y1) };
    return from.x === at.x ? textAt(from) : asTyped(clipboardTextAt(from), column);
  });
}

/** Copies the selection's first row down or, where one row is selected, the row above it. */
export function fillDown(): void {
  const { y, y1 } = range.value;
  const top = y === y1 ? y - 1 : y;
  if (top >= 0) fill({ ...range.value, y: top, y1: top }, range.value);
}

export function clear(): void {
  write(range.value, () => "");
}

function insertRules(added: Rule[], where: "above" | "below" | "end"): void {
  const all = table.value!.rules;
  const beside = where === "end" ? undefined : selectedRows.value.at(where === "above" ? 0 : -1);
  const index = beside ? beside.index + (where === "below" ? 1 : 0) : all.length;
  setRules(all.slice(0, index).concat(added, all.slice(index)));
  const y = rows.value.findIndex((row) => row.index === index);
  const x = where === "end" ? 0 : active.value.x;
  select({ x, y }, { x, y: y + added.length - 1 });
}

export const addRule = (where: "above" | "below" | "end") => insertRules([blankRule()], where);

export function duplicateRules(): void {
  insertRules(selectedRows.value.map(({ rule }) => ({ ...rule, id: newId("rule") })), "below");
}

export function deleteRules(): void {
  const gone = new Set(selectedRows.value.map(({ rule }) => rule));
  const { y } = range.value;
  setRules(table.value!.rules.filter((rule) => !gone.has(rule)));
  select({ x: active.value.x, y });
}

/** Moves the selected rules so that the first of them stands at `index`. */
export function moveRules(index: number): void {
  const moved = new Set(selectedRows.value.map(({ rule }) => rule));
  const others = table.value!.rules.filter((rule) => !moved.has(rule));
  const to = Math.max(0, Math.min(index, others.length));
  if (to === range.value.y || filter.value.hidden.size) return;
  setRules(others.slice(0, to).concat([...moved], others.slice(to)));
  select({ x: active.value.x, y: to }, { x: head.value.x, y: to + moved.size - 1 });
}

function listOf(draft: Table, column: Column): { id: string }[] {
  return column.role === "when" ? draft.inputs : draft.outputs;
}

export function moveColumn(step: 1 | -1): void {
  const { x, y } = active.value;
  const column = columns.value[x];
  if (columns.value[x + step]?.role !== column.role) return;
  changeTable((draft) => {
    const list = listOf(draft, column);
    const at = list.findIndex(({ id }) => id === column.id);
    list.splice(at + step, 0, ...list.splice(at, 1));
  });
  select({ x: x + step, y });
}

export function duplicateColumn(): void {
  const { x, y } = active.value;
  const column = columns.value[x];
  const copy = { ...column, id: newId("column") };
  const rules = table.value!.rules.map((rule) => withCell(rule, copy, cellText(rule, column)));
  changeTable((draft) => {
    const list = listOf(draft, column);
    const at = list.findIndex(({ id }) => id === column.id);
    list.splice(at + 1, 0, { ...list[at], id: copy.id });
    const output = draft.outputs.find(({ id }) => id === copy.id);
    if (output) Object.assign(output, { name: `${output.name || "result"} copy`, label: "" });
    draft.rules = rules;
  });
  select({ x: x + 1, y });
}

export function deleteColumns(): void {
  const gone = selectedColumns.value.filter(({ role }) => role !== "reason");
  const stays = ({ id }: { id: string }) => !gone.some((column) => column.id === id);
  const { inputs, outputs, rules } = table.value!;
  if (outputs.length && !outputs.some(stays)) {
    notice.value = "A table needs a result column. Add another before you delete this one.";
    return;
  }
  changeTable((draft) =>
    Object.assign(draft, {
      inputs: inputs.filter(stays),
      outputs: outputs.filter(stays),
      rules: rules.map((rule) => gone.reduce((rest, column) => withCell(rest, column, ""), rule)),
    })
  );
  select({ x: range.value.x, y: active.value.y });
  const fact = doc.value.facts.find(({ name }) => inputs.some((input) => !stays(input) && input.expression === name));
  if (fact) notice.value = `“${fact.name}” is still a fact that callers send. You can remove it under Facts.`;
}
