/**
 * Typed text goes into the document at once, marked, and the server turns it into FEEL before the next save.
 * So typing never waits for the network, and undo, merging and the backup need not know about it.
 */

import { produce } from "immer";
import { columnsOf, resolved } from "./columns.ts";
import { type Clause, conditionOf } from "./conditions.ts";
import { ROWS, TYPED } from "./display.ts";
import { ANY, type Doc, isTable } from "./document.ts";
import { structureOf } from "./structures.ts";

/** A `test` is a condition cell or a list of allowed values. A `value` is anything else. */
export interface Typing {
  text: string;
  kind: "test" | "value";
  type: string;
  allowed: string;
  /** It can use no names, so a word is text even where a fact is called the same. */
  constant: boolean;
}

type Read = (typing: Typing) => string | undefined;

export function typingsIn(doc: Doc): Typing[] {
  const found = new Map<string, Typing>();
  withFeel(doc, (typing) => void found.set(typingKey(typing), typing));
  return [...found.values()];
}

export const typingKey = (typing: Typing) => JSON.stringify(typing);

/** The document with each typed text replaced by what `read` gives for it, if it gives anything. */
export function withFeel(doc: Doc, read: Read): Doc {
  const feel = (text: string | undefined, kind: Typing["kind"], owner = { type: "", allowed: "" }, constant = true) => {
    if (!text?.startsWith(TYPED)) return undefined;
    const { type, allowed } = resolved({ type: owner.type, allowed: owner.allowed }, doc);
    return read({ text: text.slice(1), kind, type, constant, allowed: allowed.startsWith(TYPED) ? "" : allowed });
  };
  const joined = (text: string, join: (clauses: Clause[]) => string) => {
    if (!text.startsWith(ROWS)) return text;
    return join((JSON.parse(text.slice(ROWS.length)) as Clause[]).map((clause) => ({
      ...clause,
      value: feel(clause.value, clause.operator === "in" ? "test" : "value", clause.subject, join === structureOf) ??
        clause.value,
    })));
  };
  const limits = (part: { type: string; allowed: string; default?: string }, type = part.type) => {
    part.allowed = feel(part.allowed, "test", { type, allowed: "" }) ?? part.allowed;
    if (part.default) part.default = feel(part.default, "value", part) ?? part.default;
  };

  return produce(doc, (draft) => {
    draft.facts.forEach((fact) => limits(fact));
    for (const part of [...draft.holds, ...draft.guarantees]) part.when = joined(part.when, conditionOf);
    for (const guarantee of draft.guarantees) guarantee.then = joined(guarantee.then, conditionOf);
    doc.cases.forEach(({ facts, result }, n) => {
      for (const [name, text] of Object.entries(facts)) {
        const fact = doc.facts.find((fact) => fact.name === name);
        draft.cases[n].facts[name] = text.startsWith(ROWS)
          ? joined(text, structureOf)
          : feel(text, "value", fact) ?? text;
      }
      draft.cases[n].result = joined(result, structureOf);
    });
    doc.decisions.forEach(({ logic }, n) => {
      const target = draft.decisions[n].logic;
      if (!isTable(logic) || !isTable(target)) return;
      const columns = columnsOf(logic, doc).slice(0, -1);
      [...target.inputs, ...target.outputs].forEach((part, x) => limits(part, columns[x].type));
      // The plain rules are read, and the draft is touched only to write: a proxy for each rule would be slow.
      logic.rules.forEach(({ cells }, y) => {
        for (const column of columns) {
          const text = feel(cells[column.id], column.role === "when" ? "test" : "value", column, false);
          if (text === undefined) continue;
          if (text === (column.role === "when" ? ANY : "")) delete target.rules[y].cells[column.id];
          else target.rules[y].cells[column.id] = text;
        }
      });
    });
  });
}
