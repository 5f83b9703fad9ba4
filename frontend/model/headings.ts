/** What a column's heading stands for. A new fact is named here, so that a column can be added while offline. */

import { type Doc, isTable, type Table } from "./document.ts";
import { subjectsOf } from "./columns.ts";
import { measureOf, partNamed } from "./measuring.ts";

/** `name` is that of something `known`, that of a `new` fact, or the text of a `formula`. */
export interface Heading {
  name: string;
  kind: "known" | "new" | "formula";
}

const NOT_IN_A_NAME = /[^\p{L}\p{N}_'-]+|(?<![\p{L}\p{N}])['-]|['-](?![\p{L}\p{N}])/gu;
const OPERATOR = /["*+/<>=]|\s-\s|\w\.\w|\bin \(/;

/** `Weight (kg)` gives `Weight kg`, as it does in an imported sheet. */
export function nameFrom(text: string): string {
  const name = text.replaceAll("%", " percent ").replace(NOT_IN_A_NAME, " ").replace(/ +/g, " ").trim();
  return name.replace(/^(\d|(true|false|null)$)/, "_$&");
}

const spelling = (text: string) => nameFrom(text).replaceAll("_", " ").trim().toLowerCase();

/** How the names of the fields start, in a table that runs for each item. They can be typed without it. */
const itemPrefix = (table?: Table) => table?.each ? `${table.each.variable}.` : "";

/** The fact, field or decision that is called so, whatever the capitals, or that another column has this heading for. */
export function knownAs(text: string, doc: Doc, table?: Table): string | undefined {
  const names = subjectsOf(doc, table).map(({ name }) => name);
  const columns = doc.decisions.flatMap(({ logic }) => isTable(logic) ? logic.inputs : []);
  const unit = (name: string) => measureOf(partNamed(name, doc, table), doc).unit ?? "";
  const wanted = spelling(text);
  if (!wanted) return undefined;
  const isSpelt = (name: string, as: string) => [spelling(as), spelling(`${as} ${unit(name)}`)].includes(wanted);
  const item = itemPrefix(table);
  return names.find((name) => name === text) ??
    columns.find(({ label, expression }) => label === text && names.includes(expression))?.expression ??
    names.find((name) => isSpelt(name, name)) ??
    names.find((name) => name.startsWith(item) && isSpelt(name, name.slice(item.length))) ??
    columns.find(({ label, expression }) => spelling(label) === wanted && names.includes(expression))?.expression;
}

/** A formula starts with `=`, calls one of the `functions`, or has an operator beside a name that is known. */
export function readHeading(text: string, doc: Doc, table?: Table, functions: string[] = []): Heading {
  const names = subjectsOf(doc, table).map(({ name }) => name);
  const known = text.startsWith("=") ? undefined : knownAs(text, doc, table);
  if (known) return { name: known, kind: "known" };
  const field = text.startsWith(itemPrefix(table)) ? text.slice(itemPrefix(table).length) : text;
  if (field !== text && nameFrom(field) === field) return { name: field, kind: "new" };
  const words = ` ${text.replace(/[^\p{L}\p{N}_]+/gu, " ")} `;
  const computes = OPERATOR.test(text) && names.some((name) => words.includes(` ${name.split(".")[0]} `));
  const calls = functions.some((name) => text.startsWith(`${name}(`));
  const isFormula = text.startsWith("=") || computes || calls || !nameFrom(text);
  return isFormula ? { name: text, kind: "formula" } : { name: nameFrom(text), kind: "new" };
}
