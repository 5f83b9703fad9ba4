/** Where the unit and the decimals of a table's columns come from. */

import { type Decision, type Doc, isTable, type ItemDefinition, type Measure, type Table } from "./document.ts";
import { currency } from "./measures.ts";
import { isNumber } from "./parsed.ts";

export type Typed = Measure & Pick<ItemDefinition, "type" | "collection" | "fields">;

const MOST_EVEN_DECIMALS = 6;

export const isNumeric = (type = "") => type === "number" || type === "integer";

/** The part itself, its type, the type which that names, and so on. */
export function layers(part: Typed | undefined, { types = [] }: Doc): Typed[] {
  const found = part ? [part] : [];
  for (const layer of found) {
    const named = types.find(({ name }) => name === layer.type?.replace(/^list<\s*(.*?)\s*>$/, "$1"));
    if (named && !found.includes(named)) found.push(named);
  }
  return found;
}

function inside(part: Typed | Decision, doc: Doc): (Typed & { name: string })[] {
  if ("logic" in part && isTable(part.logic)) return part.logic.outputs.length > 1 ? part.logic.outputs : [];
  return layers(part, doc).flatMap(({ fields = [] }) => fields);
}

function find(parts: (Typed & { name: string })[], path: string, doc: Doc): Typed | undefined {
  const whole = parts.find(({ name }) => name === path) as Decision | undefined;
  if (whole) return isTable(whole.logic) ? onlyResult(whole.logic) : whole;
  const outer = parts.find(({ name }) => path.startsWith(`${name}.`));
  return outer && find(inside(outer, doc), path.slice(outer.name.length + 1), doc);
}

function onlyResult({ outputs, aggregation }: Table): Typed | undefined {
  return outputs.length === 1 && aggregation !== "COUNT" ? outputs[0] : undefined;
}

/** The fact, field, result column or formula that an expression such as `order.total` names, as `table` sees it. */
export function partNamed(expression: string, doc: Doc, table?: Table): Typed | undefined {
  const [path, each] = [expression.trim(), table?.each];
  if (each && `${path}.`.startsWith(`${each.variable}.`)) {
    return partNamed(each.items.trim() + path.slice(each.variable.length), doc);
  }
  return find([...doc.facts, ...doc.decisions], path, doc);
}

/** A part's own unit and decimals, or else those of its type. */
export function measureOf(part: Typed | undefined, doc: Doc): Measure {
  const all = layers(part, doc);
  return {
    unit: all.find(({ unit }) => unit)?.unit,
    decimals: all.find(({ decimals }) => decimals != null)?.decimals,
  };
}

/** By column id. A result column that states no decimals gets those of its longest number, so that points line up. */
export function columnMeasures(table: Table, doc: Doc): Map<string, Measure> {
  const measures = new Map<string, Measure>();
  for (const { id, expression } of table.inputs) measures.set(id, measureOf(partNamed(expression, doc, table), doc));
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
