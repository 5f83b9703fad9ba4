/**
 * Typed text goes into the document at once, marked, and the server turns it into FEEL before the next save.
 * So typing never waits for the network, and undo, merging and the backup need not know about it.
 */

import { produce } from "immer";
import type { TypedText } from "../api.gen.ts";
import { type Column, columnsOf, resolved, type Subject, subjectsOf } from "./columns.ts";
import { type Clause, conditionOf } from "./conditions.ts";
import { typedAgain } from "./display.ts";
import { ANY, type Doc, isTable, type Table } from "./document.ts";
import { RETYPE, ROWS, TYPED } from "./parsed.ts";
import { measureOf, resolvePath } from "./resolve.ts";
import { structureOf } from "./structures.ts";

type Owner = Pick<Column, "type" | "allowed" | "unit">;
type Read = (typedText: TypedText) => string | undefined;

export function typedTextsIn(doc: Doc): TypedText[] {
  const found = new Map<string, TypedText>();
  withFeel(doc, (typedText) => void found.set(typedTextKey(typedText), typedText));
  return [...found.values()];
}

export const typedTextKey = (typedText: TypedText) => JSON.stringify(typedText);

/** The cells that are marked with `RETYPE`. */
export function cellsToRetype({ decisions }: Doc) {
  return decisions.flatMap(({ logic }, n) =>
    (isTable(logic) ? logic.rules : []).flatMap(({ cells }, y) =>
      Object.keys(cells).filter((id) => cells[id].startsWith(RETYPE))
        .map((id) => ({ n, y, id, feel: cells[id].slice(RETYPE.length) }))
    )
  );
}

export function withRetyped(doc: Doc): Doc {
  return produce(doc, ({ decisions }) => {
    for (const { n, y, id, feel } of cellsToRetype(doc)) {
      (decisions[n].logic as Table).rules[y].cells[id] = typedAgain(feel);
    }
  });
}

/** Those that the text may name. A field can go without its item's name, and `Weight kg` without its unit. */
function subjectsIn(text: string, doc: Doc, table?: Table): Record<string, Owner> {
  const lower = text.toLowerCase();
  const named = subjectsOf(doc, table).filter(({ name }) =>
    name === table?.each?.variable || lower.includes(name.toLowerCase().split(".").at(-1)!.split(" ")[0])
  );
  return Object.fromEntries(named.map((subject) => {
    const { type, allowed } = resolved(subject, doc);
    const { unit } = measureOf(resolvePath(subject.name, doc, table), doc);
    return [subject.name, { type, unit, allowed: known(allowed) }];
  }));
}

const known = (allowed: string) => allowed.startsWith(TYPED) ? "" : allowed;

export function typedCell(text: string, column: Column, doc: Doc, table: Table): TypedText {
  const { role, type, allowed, unit, title: heading } = column;
  const kind = role === "when" ? "test" : "value";
  // A column of numbers or dates takes a formula without its `=` too.
  const mayName = /^\s*=/.test(text) || (type !== "string" && /\p{L}/u.test(text) && /[+*/(<>≤≥]/.test(text));
  const subjects = mayName ? subjectsIn(text, doc, table) : undefined;
  return { text, kind, type, allowed: known(allowed), unit, heading, constant: false, subjects };
}

/** The document with each typed text replaced by what `read` gives for it, if it gives anything. */
export function withFeel(doc: Doc, read: Read): Doc {
  const feel = (text: string | undefined, kind: TypedText["kind"], owner: Owner = { type: "", allowed: "" }) => {
    if (!text?.startsWith(TYPED)) return undefined;
    const { type, allowed, unit } = resolved({ type: owner.type, allowed: owner.allowed, unit: owner.unit }, doc);
    return read({ text: text.slice(1), kind, type, unit, constant: true, allowed: known(allowed) });
  };
  const formula = (text: string, type = "", table?: Table, unit?: string) => {
    if (!text.startsWith(TYPED)) return text;
    const subjects = subjectsIn(text, doc, table);
    return read({ text: text.slice(1), kind: "formula", type, unit, allowed: "", constant: false, subjects }) ?? text;
  };
  const joined = (text: string, join: (clauses: Clause[]) => string) => {
    if (!text.startsWith(ROWS)) return join === conditionOf ? formula(text) : text;
    return join((JSON.parse(text.slice(ROWS.length)) as Clause[]).map((clause) => ({
      ...clause,
      value: feel(clause.value, clause.operator === "in" ? "test" : "value", measured(clause.subject)) ?? clause.value,
    })));
  };
  const measured = (subject: Subject) => ({ unit: measureOf(resolvePath(subject.name, doc), doc).unit, ...subject });
  const limits = (part: Owner & { default?: string }, { type, unit }: Owner = part) => {
    part.allowed = feel(part.allowed, "test", { type, unit, allowed: "" }) ?? part.allowed;
    if (part.default) part.default = feel(part.default, "value", part) ?? part.default;
  };

  return produce(doc, (draft) => {
    draft.facts.forEach((fact) => limits(fact));
    const fields = (draft.types ?? []).flatMap(({ fields = [] }) => fields);
    for (const field of fields) {
      const { type = "", unit } = field;
      if (field.allowed) field.allowed = feel(field.allowed, "test", { type, unit, allowed: "" }) ?? field.allowed;
      fields.push(...field.fields ?? []);
    }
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
    doc.decisions.forEach(({ logic, type, unit }, n) => {
      const target = draft.decisions[n].logic;
      if (target?.kind === "literal" && target.text) target.text = formula(target.text, type, undefined, unit);
      if (!isTable(logic) || !isTable(target)) return;
      const columns = columnsOf(logic, doc).slice(0, -1);
      [...target.inputs, ...target.outputs].forEach((part, x) => limits(part, columns[x]));
      for (const input of target.inputs) input.expression = formula(input.expression, input.type, logic);
      // The plain rules are read, and the draft is touched only to write: a proxy for each rule would be slow.
      logic.rules.forEach(({ cells }, y) => {
        for (const column of columns) {
          if (!cells[column.id]?.startsWith(TYPED)) continue;
          const text = read(typedCell(cells[column.id].slice(1), column, doc, logic));
          if (text === undefined) continue;
          if (text === (column.role === "when" ? ANY : "")) delete target.rules[y].cells[column.id];
          else target.rules[y].cells[column.id] = text;
        }
      });
    });
  });
}
