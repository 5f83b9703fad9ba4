/** A hold's or a guarantee's condition as rows of a form: "amount · is more than · 500", joined by "and". */

import type { Subject } from "./columns.ts";
import { editable, LITERAL, LITERALS, ROWS, TYPED } from "./display.ts";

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

const TEST = new RegExp(
  String.raw`^(?:\s*([<>!]?=|[<>])\s*(${LITERAL}|(?= and |$))| (in) \((${LITERALS}|)\))?(?: and (?=.)|$)`,
);

/** The rows that say the same as `feel`, or nothing if the form cannot say it. */
export function clausesOf(feel: string, subjects: Subject[]): Clause[] | undefined {
  if (feel.startsWith(ROWS)) return JSON.parse(feel.slice(ROWS.length));
  const longestFirst = subjects.toSorted((a, b) => b.name.length - a.name.length);
  const clauses = [];
  let rest = feel.trim();
  if (rest === "true") return [];
  do {
    const subject = longestFirst.find(({ name }) => rest.startsWith(name));
    const found = subject && TEST.exec(rest.slice(subject.name.length));
    const operator = found?.[1] ?? found?.[3];
    if (!found || (!operator && subject.type !== "boolean")) return undefined;
    clauses.push({ subject, operator: operator ?? "=", value: found[2] ?? found[4] ?? "true" });
    rest = rest.slice(subject.name.length + found[0].length);
  } while (rest);
  return clauses;
}

/** The condition's text. While a value is still typed text, the rows themselves stand in for it. */
export function conditionOf(clauses: Clause[]): string {
  if (clauses.some(({ value }) => value.startsWith(TYPED))) return ROWS + JSON.stringify(clauses);
  const parts = clauses.map(({ subject, operator, value }) =>
    operator === "in" ? `${subject.name} in (${value})` : `${subject.name} ${operator} ${value}`
  );
  return parts.join(" and ") || "true";
}

/** Another operator may read the same value as one value or as a list, so the value is read again. */
export function withOperator(clause: Clause, operator: string): Clause {
  const reread = clause.value && (operator === "in") !== (clause.operator === "in");
  if (!reread) return { ...clause, operator };
  return { ...clause, operator, value: operator === "in" ? TYPED + editable(clause.value, clause.subject.type) : "" };
}
