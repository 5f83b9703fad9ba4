/** Documents for the tests, and the edits that the grid and the panels make to them. */

import type { Store } from "../model/createStore.ts";
import { type Doc, FACT, fromWire, INPUT, type Table } from "../model/document.ts";
import { cellAt, pointOf } from "../model/selection.ts";

export type Pick = (below: number) => number;

export function seeded(seed: number): Pick {
  return (below) => (seed = seed * 48271 % 2147483647) % below;
}

/** The rules r1 to r4 test the facts `zone` and `weight`, and give a `fee`. Each of the three columns has its name as id. */
export const FEES = {
  facts: [{ id: "f1", name: "zone" }, { id: "f2", name: "weight" }],
  decisions: [{
    id: "fees",
    name: "Fees",
    logic: {
      kind: "table",
      id: "table",
      inputs: [{ id: "zone", expression: "zone" }, { id: "weight", expression: "weight" }],
      outputs: [{ id: "fee", name: "fee" }],
      rules: [1, 2, 3, 4].map((n) => ({ id: `r${n}`, when: ["-", `< ${n}`], then: [`${n}0`] })),
    },
  }],
  holds: [{ when: "result > 10" }, { when: "result > 20" }],
};

export const fees = () => fromWire(FEES);
export const tableOf = (doc: Doc) => doc.decisions[0].logic as Table;
export const ruleIds = (doc: Doc) => tableOf(doc).rules.map(({ id }) => id);
export const cellsOf = (doc: Doc, column: string) => tableOf(doc).rules.map(({ cells }) => cells[column]);

export type Edit = (doc: Doc) => unknown;

/** A copy with these edits. */
export function edited(doc: Doc, ...edits: Edit[]): Doc {
  const copy = structuredClone(doc);
  for (const edit of edits) edit(copy);
  return copy;
}

export const setCell = (rule: string, column: string, text: string): Edit => (doc) =>
  tableOf(doc).rules.find(({ id }) => id === rule)!.cells[column] = text;

export const addRule = (id: string, at: number): Edit => (doc) =>
  tableOf(doc).rules.splice(at, 0, { id, reason: "", cells: {} });

export const removeRule = (id: string): Edit => (doc) => tableOf(doc).rules.splice(ruleIds(doc).indexOf(id), 1);

export const moveRule = (id: string, to: number): Edit => (doc) => {
  const { rules } = tableOf(doc);
  rules.splice(to, 0, ...rules.splice(ruleIds(doc).indexOf(id), 1));
};

/** With its fact, if that is new. */
export const addColumn = (id: string, name: string, at = 0, type = ""): Edit => (doc) => {
  if (!doc.facts.some((fact) => fact.name === name)) doc.facts.push({ ...FACT, id: `fact of ${id}`, name, type });
  tableOf(doc).inputs.splice(at, 0, { ...INPUT, id, expression: name });
};

export const removeColumn = (column: string): Edit => (doc) => {
  const table = tableOf(doc);
  table.inputs = table.inputs.filter(({ id }) => id !== column);
  for (const rule of table.rules) delete rule.cells[column];
};

type Ids = [rule: string | undefined, column: string];

export function select(store: Store, anchor: Ids, head = anchor): void {
  const at = ([rule, column]: Ids) => pointOf({ rule, column }, store.table.value!)!;
  store.selection.value = { anchor: at(anchor), head: at(head) };
}

export function selected(store: Store, corner: "anchor" | "head" = "anchor"): Ids {
  const { rule, column } = cellAt(store.selection.value[corner], store.table.value!);
  return [rule, column];
}

/** Writes by position, as the grid does. In the blank row it adds a rule, whose id is `added`. */
export function enter(store: Store, text: string, added = "added"): void {
  store.atSelection(() => {
    const { x, y } = store.selection.value.anchor;
    store.change((doc) => {
      const { inputs, outputs, rules } = tableOf(doc);
      rules[y] ??= { id: added, reason: "", cells: {} };
      rules[y].cells[[...inputs, ...outputs][x].id] = text;
    });
  });
}
