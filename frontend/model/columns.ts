/** A table's columns as the grid shows them: conditions, results, and the reason. */

import { type Doc, type Input, isTable, type ItemDefinition, type Output, type Rule, type Table } from "./document.ts";
import { givesList, itemStructure } from "./lists.ts";
import { RETYPE, TYPED } from "./parsed.ts";
import { measureOf, resolvePath } from "./resolve.ts";

export interface Column {
  id: string;
  role: "when" | "then" | "reason";
  title: string;
  type: string;
  allowed: string;
  unit?: string;
}

export const REASON: Column = { id: "(reason)", role: "reason", title: "Reason given", type: "", allowed: "" };

export const TYPES: Record<string, string> = {
  "string": "Text",
  "number": "Number",
  "integer": "Whole number",
  "boolean": "Yes or no",
  "date": "Date",
  "time": "Time",
  "date and time": "Date and time",
  "days and time duration": "Days and hours",
  "years and months duration": "Years and months",
  "": "Any type",
};

export const typeName = (type: string) => TYPES[type] ?? type;

/** A condition takes its type and allowed values from the fact or the decision that it tests, unless it has its own. */
function inputColumn(input: Input, table: Table, doc: Doc, subjects: Subject[]): Column {
  const name = input.expression.replace(TYPED, "").trim();
  const source = subjects.find((subject) => subject.name === name);
  return {
    id: input.id,
    role: "when",
    title: input.label || name || "Unnamed",
    type: input.type || source?.type || "",
    allowed: input.allowed || source?.allowed || "",
    unit: measureOf(resolvePath(input.expression, doc, table), doc).unit,
  };
}

function outputColumn(output: Output, doc: Doc): Column {
  const { id, label, name, type, allowed } = output;
  return { id, role: "then", title: label || name || "Result", type, allowed, unit: measureOf(output, doc).unit };
}

export function columnsOf(table: Table, doc: Doc): Column[] {
  const subjects = subjectsOf(doc, table);
  const inputs = table.inputs.map((input) => inputColumn(input, table, doc, subjects));
  const outputs = table.outputs.map((output) => outputColumn(output, doc));
  return [...[...inputs, ...outputs].map((column) => resolved(column, doc)), REASON];
}

/** A type of the model's own that only narrows a plain one is typed and picked like that one. */
export function resolved<T extends { type: string; allowed: string }>(part: T, { types = [] }: Pick<Doc, "types">): T {
  const own = types.find(({ name }) => name === part.type);
  if (!own?.type || own.collection) return part;
  const narrowed = { ...part, type: own.type, allowed: part.allowed || own.allowed || "" };
  return resolved(narrowed, { types: types.filter((other) => other !== own) });
}

export const allConditions = ({ decisions }: Doc) =>
  decisions.flatMap(({ logic }) => isTable(logic) ? logic.inputs : []);
export const columnsThatTest = (name: string | undefined, doc: Doc) =>
  allConditions(doc).filter(({ expression }) => expression.trim() === name);

export function cellText(rule: Rule, column: Column): string {
  return column.role === "reason" ? rule.reason : rule.cells[column.id]?.replace(RETYPE, "") ?? "";
}

/** Something that a column or a condition can test. */
export interface Subject {
  name: string;
  type: string;
  allowed: string;
}

/** What a decision gives, as seen under `name`: one value, or one for each result column. */
export function resultFields(decision: Doc["decisions"][number], name = decision.name): Subject[] {
  const { outputs = [], aggregation, each } = (decision.logic ?? {}) as Partial<Table>;
  const many = givesList(decision.logic);
  if (aggregation && !each) return [{ name, type: "number", allowed: "" }];
  if (many || !outputs.length) return [{ name, type: many ? "" : decision.type, allowed: "" }];
  const combined = each && { type: each.combine === "SUM" ? "number" : "boolean", allowed: "" };
  return outputs.map((one) => ({ ...one, ...combined, name: outputs.length > 1 ? `${name}.${one.name}` : name }));
}

/** What a table can test: the item that it runs for, the facts, their fields, and what the other decisions give. */
export function subjectsOf(doc: Doc, table?: Table): Subject[] {
  const typeOf = (type?: string) => doc.types?.find(({ name }) => name === type);
  const withFields = (name: string, { type = "", allowed = "" }: Partial<ItemDefinition>, item = false): Subject[] => {
    const [own, narrowed] = [typeOf(type), typeOf(typeOf(type)?.type)];
    const declared = own?.collection ? [] : own?.fields?.length ? own.fields : narrowed?.fields ?? [];
    const fields = item ? itemStructure(table, doc)?.fields ?? [] : declared;
    return [
      { name, type: item ? own?.type ?? "" : type, allowed },
      ...fields.map(({ type = "", allowed = "", ...field }) => ({ name: `${name}.${field.name}`, type, allowed })),
    ];
  };
  const each = table?.each;
  return [
    ...each ? withFields(each.variable, resolvePath(each.items, doc) ?? {}, true) : [],
    ...doc.facts.flatMap((fact) => withFields(fact.name, fact)),
    ...doc.decisions.filter(({ logic }) => !table || logic?.id !== table.id).flatMap((other) => resultFields(other)),
  ];
}
