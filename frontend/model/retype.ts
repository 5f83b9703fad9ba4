/**
 * When a column's type changes, its plain cells are read again: the text "10 - 20" becomes a range.
 * When its unit changes, so are those that could not be read, such as "0-5kg".
 */

import { produce } from "immer";
import { columnsOf } from "./columns.ts";
import { typedAgain } from "./display.ts";
import { type Doc, isTable } from "./document.ts";
import { isNumeric } from "./resolve.ts";
import { changeTo, doc } from "./store.ts";

/** As `change`, for a recipe that may change types or units. */
export function changeTypes(recipe: (draft: Doc) => unknown, group?: string): void {
  const before = doc.value;
  const after = produce(before, (draft) => void recipe(draft));
  const decisions = after.decisions.map((decision, n) => {
    const [old, table] = [before.decisions[n].logic, decision.logic];
    if (!isTable(old) || !isTable(table)) return decision;
    const former = new Map(columnsOf(old, before).map((column) => [column.id, column]));
    const changed = columnsOf(table, after).flatMap(({ id, type, unit = "" }) => {
      const was = former.get(id);
      if (was && type && was.type !== type) return [{ id, start: "" }];
      return was && isNumeric(type) && (was.unit ?? "") !== unit ? [{ id, start: '"' }] : [];
    });
    if (!changed.length) return decision;
    const rules = table.rules.map((rule) => {
      const again = changed.filter(({ id, start }) => rule.cells[id]?.startsWith(start));
      const cells = again.map(({ id }) => [id, typedAgain(rule.cells[id])]);
      return cells.length ? { ...rule, cells: { ...rule.cells, ...Object.fromEntries(cells) } } : rule;
    });
    return { ...decision, logic: { ...table, rules } };
  });
  if (after !== before) changeTo({ ...after, decisions }, group);
}
