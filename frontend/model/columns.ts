/** A table's columns as the grid shows them: conditions, results, and the reason. */

import { type Doc, type Input, type Output, type Rule, type Table } from "./document.ts";

export interface Column {
  id: string;
  role: "when" | "then" | "reason";
  title: string;
  type: string;
  allowed: string;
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
export function inputColumn(input: Input, doc: Doc): Column {
  const name = input.expression.trim();
  const source = doc.facts.find((fact) => fact.name === name) ?? fields(doc).find((field) => field.name === name);
  return {
    id: input.id,
    role: "when",
    title: input.label || name || "Unnamed",
    type: input.type || source?.type || "",
    allowed: input.allowed || source?.allowed || "",
  };
}

export function outputColumn({ id, label, name, type, allowed }: Output): Column {
  return { id, role: "then", title: label || name || "Result", type, allowed };
}

export function columnsOf(table: Table, doc: Doc): Column[] {
  const columns = [...table.inputs.map((input) => inputColumn(input, doc)), ...table.outputs.map(outputColumn)];
  return [...columns.map((column) => resolved(column, doc)), REASON];
}

/** A type of the model's own that only narrows a plain one is typed and picked like that one. */
export function resolved<T extends { type: string; allowed: string }>(part: T, { types = [] }: Pick<Doc, "types">): T {
  const own = types.find(({ name }) => name === part.type);
  if (!own?.type || own.collection) return part;
  const narrowed = { ...part, type: own.type, allowed: part.allowed || own.allowed || "" };
  return resolved(narrowed, { types: types.filter((other) => other !== own) });
}

export function cellText(rule: Rule, column: Column): string {
  return column.role === "reason" ? rule.reason : rule.cells[column.id] ?? "";
}

/** Something that a column or a condition can test. */
export interface Subject {
  name: string;
  type: string;
  allowed: string;
}

/** What a decision gives, as seen under `name`: one value, or one for each result column. */
export function resultFields(decision: Doc["decisions"][number], name = decision.name): Subject[] {
  const { outputs = [], hit_policy, aggregation } = (decision.logic ?? {}) as Partial<Table>;
  if (aggregation) return [{ name, type: "number", allowed: "" }];
  const many = ["COLLECT", "RULE ORDER", "OUTPUT ORDER"].includes(hit_policy ?? "");
  if (many || !outputs.length) return [{ name, type: many ? "" : decision.type, allowed: "" }];
  return outputs.map((output) => ({ ...output, name: outputs.length > 1 ? `${name}.${output.name}` : name }));
}

export function fields(doc: Doc): Subject[] {
  return doc.decisions.flatMap((decision) => resultFields(decision));
}
