/** Headings are read by the server (engine/dmn/plain/headings.py). This is what it needs, and what to do without it. */

import type { Heading, Vocabulary } from "../api.gen.ts";
import { subjectsOf } from "./columns.ts";
import { type Doc, isTable, type Table } from "./document.ts";
import { measureOf, partNamed } from "./measuring.ts";

export function vocabularyOf(doc: Doc, table: Table): Vocabulary {
  const unit = (name: string) => measureOf(partNamed(name, doc, table), doc).unit ?? "";
  const columns = doc.decisions.flatMap(({ logic }) => isTable(logic) ? logic.inputs : []);
  return {
    subjects: Object.fromEntries(subjectsOf(doc, table).map(({ name }) => [name, unit(name)])),
    labels: columns.map(({ label, expression }) => [label, expression]),
    functions: doc.knowledge?.map(({ name }) => name),
    item: table.each?.variable,
  };
}

/** Only in these is there surely nothing to read: no unit, no formula, and nothing that a name cannot hold. */
export const isBareWords = (text: string) => /^\p{L}[\p{L}\p{N}_ ]*$/u.test(text) && !text.includes(" in ");

/** The heading taken word for word, so that a column can be added while the server is out of reach. */
export function verbatim(text: string, { subjects = {} }: Vocabulary): Heading {
  const known = Object.hasOwn(subjects, text)
    ? text
    : Object.keys(subjects).find((name) => name.toLowerCase() === text.toLowerCase());
  return { kind: known ? "known" : !text || text.startsWith("=") ? "formula" : "new", name: known ?? text, unit: "" };
}
