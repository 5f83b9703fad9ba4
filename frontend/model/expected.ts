/** A test case's expected result as one value for each result column. */

import type { Subject } from "./columns.ts";
import type { Clause } from "./conditions.ts";
import { LITERAL, TYPED } from "./display.ts";

const ENTRY = new RegExp(String.raw`\s*("[^"\\]*"|[^:"]+?)\s*:\s*(${LITERAL}|null)\s*(?:,|$)`, "gy");
const column = ({ name }: Subject) => name.replace(/^result\./, "");

/** Nothing if `feel` is more than plain values for these columns. */
export function partsOf(feel: string, subjects: Subject[]): Clause[] | undefined {
  if (feel.startsWith(TYPED)) return JSON.parse(feel.slice(1));
  if (subjects.length === 1) return [{ subject: subjects[0], operator: "=", value: feel }];
  const inner = feel.trim() === "null" ? "" : /^\s*\{(.*)\}\s*$/s.exec(feel)?.[1];
  if (inner === undefined || inner.replace(ENTRY, "")) return undefined;
  const values = new Map(inner.matchAll(ENTRY).map(([, key, value]) => [key.replaceAll('"', ""), value]));
  const parts = subjects.map((subject) => ({ subject, operator: "=", value: values.get(column(subject)) ?? "null" }));
  return values.keys().every((key) => subjects.some((subject) => column(subject) === key)) ? parts : undefined;
}

/** The result as FEEL. While a value is still typed text, the parts themselves stand in for it. */
export function resultOf(parts: Clause[]): string {
  if (parts.some(({ value }) => value.startsWith(TYPED))) return TYPED + JSON.stringify(parts);
  if (parts.length === 1 || parts.every(({ value }) => value === "null")) return parts[0].value;
  return `{${parts.map(({ subject, value }) => `${JSON.stringify(column(subject))}: ${value}`).join(", ")}}`;
}
