/** A hold's or a guarantee's condition as rows of a form: "amount · is more than · 500", joined by "and". */

import type { Subject } from "./columns.ts";
import { editText } from "./display.ts";
import { composed, parsed, ROWS, TYPED } from "./parsed.ts";

/** `value` is FEEL text, or typed text. */
export interface Clause {
  subject: Subject;
  operator: string;
  value: string;
}

export const OPERATORS: Record<string, string> = {
  "=": "is",
  "!=": "is not",
  ">": "is more than",
  ">=": "is at least",
  "<": "is less than",
  "<=": "is at most",
  "in": "is one of",
};
export const DATE_OPERATORS = { ...OPERATORS, ">": "is after", ">=": "is from", "<": "is before", "<=": "is up to" };

/** The rows that say the same as `feel`, or nothing if the form cannot say it. */
export function clausesOf(feel: string, subjects: Subject[]): Clause[] | undefined {
  if (feel.startsWith(ROWS)) return JSON.parse(feel.slice(ROWS.length));
  if (feel.trim() === "true") return [];
  const clauses = parsed(feel).clauses?.map(({ subject: name, operator, value }) => {
    const subject = subjects.find((one) => one.name === name);
    if (operator) return subject && { subject, operator, value };
    return subject?.type === "boolean" ? { subject, operator: "=", value: "true" } : undefined;
  });
  return clauses?.every((clause) => clause !== undefined) ? clauses : undefined;
}

/** The condition's text. While a value is still typed text, the rows themselves stand in for it. */
export function conditionOf(clauses: Clause[]): string {
  if (clauses.some(({ value }) => value.startsWith(TYPED))) return ROWS + JSON.stringify(clauses);
  const parts = clauses.map(({ subject, operator, value }) =>
    operator === "in" ? `${subject.name} in (${value})` : `${subject.name} ${operator} ${value}`
  );
  const named = clauses.map((clause) => ({ ...clause, subject: clause.subject.name }));
  return composed(parts.join(" and ") || "true", { clauses: named });
}

/** Another operator may read the same value as one value or as a list, so the value is read again. */
export function withOperator(clause: Clause, operator: string): Clause {
  const reread = clause.value && (operator === "in") !== (clause.operator === "in");
  if (!reread) return { ...clause, operator };
  return { ...clause, operator, value: operator === "in" ? TYPED + editText(clause.value, clause.subject.type) : "" };
}
