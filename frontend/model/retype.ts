/** When a column's type changes, its plain cells are read again: the text "10 - 20" becomes a range. */

import { produce } from "immer";
import { columnsOf } from "./columns.ts";
import { literals, look, TYPED } from "./display.ts";
import { type Doc, isTable } from "./document.ts";
import { changeTo, doc } from "./store.ts";

/** As `change`, for a recipe that may change types. */
export function changeTypes(recipe: (draft: Doc) => unknown, group?: string): void {
  const before = doc.value;
  const after = produce(before, (draft) => void recipe(draft));
  const decisions = after.decisions.map((decision, n) => {
    const [old, table] = [before.decisions[n].logic, decision.logic];
    if (!isTable(old) || !isTable(table)) return decision;
    const types = new Map(columnsOf(table, after).map(({ id, type }) => [id, type]));
    const changed = columnsOf(old, before).filter(({ id, type }) => types.get(id) && types.get(id) !== type);
    if (!changed.length) return decision;
    const rules = table.rules.map((rule) => {
      const cells = changed.filter(({ id }) => rule.cells[id]).map(({ id }) => [id, typedAgain(rule.cells[id])]);
      return { ...rule, cells: { ...rule.cells, ...Object.fromEntries(cells) } };
    });
    return { ...decision, logic: { ...table, rules } };
  });
  if (after !== before) changeTo({ ...after, decisions }, group);
}

function typedAgain(feel: string): string {
  const texts = literals(feel);
  // Texts that hold no comma or escape mean the same without their quotes.
  if (texts.length && texts.every((text) => /^"(?!=)[^"\\,;]+"$/.test(text))) {
    return TYPED + texts.map((text) => text.slice(1, -1)).join(", ");
  }
  return texts.length && !feel.includes('"') ? TYPED + look(feel).text : feel;
}
