/** Facts that are lists of items with fields, and the tables that run for each item. */

import { current } from "immer";
import { type Doc, type ItemDefinition, MEASURE, newId, type Table } from "./document.ts";
import { resolvePath, typeChain, type TypedPart } from "./resolve.ts";

export function isList(part: TypedPart | undefined, doc: Doc): boolean {
  return typeChain(part, doc).some(({ collection, type = "" }) => collection || /^list(<|$)/.test(type));
}

/** The type that holds the fields of a structure, or of a list's items. A new list has one, with no fields yet. */
export function structureIn(part: TypedPart | undefined, doc: Doc): ItemDefinition | undefined {
  const types = typeChain(part, doc) as ItemDefinition[];
  return types.find(({ fields, collection, type }) => fields?.length || (collection && !type));
}

/** The type to which a new field of the table's item is added. */
export function itemStructure(table: Table | undefined, doc: Doc): ItemDefinition | undefined {
  return table?.each ? structureIn(resolvePath(table.each.items, doc), doc) : undefined;
}

export function addField(structure: ItemDefinition, name: string): ItemDefinition {
  const field = { ...MEASURE, id: newId("field"), name, type: "string", fields: [] };
  structure.fields = [...structure.fields ?? [], field];
  return field;
}

export function unusedName(stem: string, taken: string[]): string {
  let name = stem;
  for (let n = 2; taken.includes(name); n++) name = `${stem}_${n}`;
  return name;
}

/** Adds a type for a list whose items have no fields yet, and gives its name. */
export function addListType(draft: Doc, list: string): string {
  const name = unusedName(`${list} list`, (draft.types ?? []).map(({ name }) => name));
  draft.types = [...draft.types ?? [], { ...MEASURE, id: newId("type"), name, collection: true, fields: [] }];
  return name;
}

/** Removes a type once nothing names it. */
export function dropType(draft: Doc, name: string): void {
  const { types = [], ...rest } = current(draft);
  const others = types.filter((type) => type.name !== name);
  const quoted = JSON.stringify(name).slice(1, -1);
  if (others.length < types.length && !JSON.stringify([rest, others]).includes(quoted)) draft.types = others;
}

/** The names of all that a table could run over: facts, their fields, and other decisions that give a list. */
export function listsIn(doc: Doc, table: Table): string[] {
  const facts = doc.facts.flatMap((fact) => {
    if (isList(fact, doc)) return [fact.name];
    const fields = structureIn(fact, doc)?.fields ?? [];
    return fields.filter((field) => isList(field, doc)).map(({ name }) => `${fact.name}.${name}`);
  });
  const decisions = doc.decisions.filter((one) =>
    one.logic?.id !== table.id && (givesList(one.logic) || isList(one, doc))
  );
  return [...facts, ...decisions.map(({ name }) => name)];
}

export function givesList(logic: unknown): boolean {
  const { each, hit_policy = "", aggregation } = (logic ?? {}) as Partial<Table>;
  return each
    ? each.combine === "LIST"
    : !aggregation && ["COLLECT", "RULE ORDER", "OUTPUT ORDER"].includes(hit_policy);
}

/** `order lines` gives `line`. The name is not among those `taken`. */
export function itemName(list: string, taken: string[]): string {
  const word = list.trim().split(/[\s_.]/).at(-1)!;
  const one = word.replace(/ies$/, "y").replace(/(?<=ss|x|ch|sh)es$|(?<!s)s$/, "");
  // In a filter, FEEL itself gives `item` a meaning.
  const fitting = [one.toLowerCase(), "line", "entry"].filter((name) =>
    name && !["item", word.toLowerCase()].includes(name)
  );
  return fitting.find((name) => !taken.includes(name)) ?? unusedName("entry", taken);
}
