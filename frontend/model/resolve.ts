/** Where the unit and the decimals of a table's columns come from. */

import { type Decision, type Doc, isTable, type ItemDefinition, type Measure, type Table } from "./document.ts";
import { currency } from "./measures.ts";
import { isNumber } from "./parsed.ts";

export type TypedPart = Measure & Pick<ItemDefinition, "type" | "collection" | "fields">;

const MOST_EVEN_DECIMALS = 6;

export const isNumeric = (type = "") => type === "number" || type === "integer";

/** The part itself, its type, the type which that names, and so on. */
export function typeChain(part: TypedPart | undefined, { types = [] }: Doc): TypedPart[] {
  const found = part ? [part] : [];
  for (const layer of found) {
    const named = types.find(({ name }) => name === layer.type?.replace(/^list<\s*(.*?)\s*>$/, "$1"));
    if (named && !found.includes(named)) found.push(named);
  }
  return found;
}

function inside(part: TypedPart | Decision, doc: Doc): (TypedPart & { name: string })[] {
  if ("logic" in part && isTable(part.logic)) return part.logic.outputs.length > 1 ? part.logic.outputs : [];
  return typeChain(part, doc).flatMap(({ fields = [] }) => fields);
}

function find(parts: (TypedPart & { name: string })[], path: string, doc: Doc): TypedPart | undefined {
  const whole = parts.find(({ name }) => name === path) as Decision | undefined;
  if (whole) return isTable(whole.logic) ? onlyResult(whole.logic) : whole;
  const outer = parts.find(({ name }) => path.startsWith(`${name}.`));
  return outer && find(inside(outer, doc), path.slice(outer.name.length + 1), doc);
}

function onlyResult({ outputs, aggregation }: Table): TypedPart | undefined {
  return outputs.length === 1 && aggregation !== "COUNT" ? outputs[0] : undefined;
}

/** The fact, field, result column or formula that an expression such as `order.total` names, as `table` sees it. */
export function resolvePath(expression: string, doc: Doc, table?: Table): TypedPart | undefined {
  const [path, each] = [expression.trim(), table?.each];
  if (each && `${path}.`.startsWith(`${each.variable}.`)) {
    return resolvePath(each.items.trim() + path.slice(each.variable.length), doc);
  }
  return find([...doc.facts, ...doc.decisions], path, doc);
}

/** A part's own unit and decimals, or else those of its type. */
export function measureOf(part: TypedPart | undefined, doc: Doc): Measure {
  const all = typeChain(part, doc);
  return {
    unit: all.find(({ unit }) => unit)?.unit,
    decimals: all.find(({ decimals }) => decimals != null)?.decimals,
  };
}

/** By column id. A result column that states no decimals gets those of its longest number, so that points line up. */
export function columnMeasures(table: Table, doc: Doc): Map<string, Measure> {
  const measures = new Map<string, Measure>();
  for (const { id, expression } of table.inputs) measures.set(id, measureOf(resolvePath(expression, doc, table), doc));
  for (const output of table.outputs) {
    const { unit, decimals } = measureOf(output, doc);
    measures.set(output.id, { unit, decimals: decimals ?? evenDecimals(table, output.id, unit) });
  }
  return measures;
}

function evenDecimals({ rules }: Table, column: string, unit = ""): number | undefined {
  let most = currency(unit)?.decimals ?? 0;
  for (const { cells: { [column]: feel = "" } } of rules) {
    if (feel.includes(".") && isNumber(feel)) most = Math.max(most, feel.trim().split(".")[1].length);
  }
  return Math.min(most, MOST_EVEN_DECIMALS) || undefined;
}
