/** Headings are read by the server (engine/dmn/plain/headings.py). This is what it needs, and what to do without it. */

import type { Heading, Vocabulary } from "../api.gen.ts";
import { allConditions, subjectsOf } from "./columns.ts";
import type { Doc, Table } from "./document.ts";
import { measureOf, resolvePath } from "./resolve.ts";

export function vocabularyOf(doc: Doc, table: Table): Vocabulary {
  const unit = (name: string) => measureOf(resolvePath(name, doc, table), doc).unit ?? "";
  return {
    subjects: Object.fromEntries(subjectsOf(doc, table).map(({ name }) => [name, unit(name)])),
    labels: allConditions(doc).map(({ label, expression }) => [label, expression]),
    functions: doc.knowledge?.map(({ name }) => name),
    item: table.each?.variable,
  };
}

/** In these there is no unit, no formula, and nothing that a name cannot hold. */
export const isBareWords = (text: string) => /^(?!(true|false|null)$|.* in )\p{L}( ?[\p{L}\p{N}_])*$/u.test(text);

/** If so, the server has nothing to add to `verbatim`, and a quick typist need not wait for it. */
export function isObvious(text: string, { subjects = {}, labels = [] }: Vocabulary): boolean {
  const letters = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const isAlike = (pair: string[]) => letters(pair.join("")).includes(letters(text));
  return !text || Object.hasOwn(subjects, text) ||
    (isBareWords(text) && ![...Object.entries(subjects), ...labels].some(isAlike));
}

/** The heading taken word for word, so that a column can be added while the server is out of reach. */
export function verbatim(text: string, { subjects = {} }: Vocabulary): Heading {
  const known = Object.hasOwn(subjects, text)
    ? text
    : Object.keys(subjects).find((name) => name.toLowerCase() === text.toLowerCase());
  return { kind: known ? "known" : !text || text.startsWith("=") ? "formula" : "new", name: known ?? text, unit: "" };
}
