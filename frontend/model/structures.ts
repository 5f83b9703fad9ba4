/** A value as rows of a form: one for each field of a structure, or one row with no name for the whole value. */

import type { Subject } from "./columns.ts";
import type { Clause } from "./conditions.ts";
import { LITERAL, ROWS, TYPED } from "./display.ts";

const ENTRY = new RegExp(String.raw`\s*("[^"\\]*"|[^:"]+?)\s*:\s*(${LITERAL}|null)\s*(?:,|$)`, "gy");

/** Nothing if `feel` is more than plain values for these fields. */
export function partsOf(feel: string, subjects: Subject[]): Clause[] | undefined {
  if (feel.startsWith(ROWS)) return JSON.parse(feel.slice(ROWS.length));
  if (!subjects[0].name) return [{ subject: subjects[0], operator: "=", value: feel }];
  const inner = ["", "null"].includes(feel.trim()) ? "" : /^\s*\{(.*)\}\s*$/s.exec(feel)?.[1];
  if (inner === undefined || inner.replace(ENTRY, "")) return undefined;
  const values = new Map(inner.matchAll(ENTRY).map(([, key, value]) => [key.replaceAll('"', ""), value]));
  const parts = subjects.map((subject) => ({ subject, operator: "=", value: values.get(subject.name) ?? "null" }));
  return values.keys().every((key) => subjects.some((subject) => subject.name === key)) ? parts : undefined;
}

/** The value as FEEL. While a value is still typed text, the parts themselves stand in for it. */
export function structureOf(parts: Clause[]): string {
  if (parts.some(({ value }) => value.startsWith(TYPED))) return ROWS + JSON.stringify(parts);
  if (!parts[0].subject.name || parts.every(({ value }) => value === "null")) return parts[0].value;
  return `{${parts.map(({ subject, value }) => `${JSON.stringify(subject.name)}: ${value}`).join(", ")}}`;
}
