/**
 * The model as the editor holds it. It differs from the server's JSON (engine/dmn/document.py) in three ways, all for
 * merging: defaults are filled in, a rule's cells are kept by column id, and holds, guarantees and cases have a `key`.
 * Fields and kinds of logic that the editor does not know pass through untouched.
 */

import { deepEqual } from "fast-equals";
import type * as api from "../api.gen.ts";

/** What a number measures. A currency is its ISO code, or a sign that several share. */
export type Measure = { unit?: string; decimals?: number | null };
/** The server's type `T`, with its defaults filled in except for those of `Sparse`, and with the fields of `Own`. */
type Filled<T, Sparse extends keyof T = never, Own = unknown> =
  & Required<Omit<T, Sparse | keyof Own>>
  & Pick<T, Sparse>
  & Own;
type Keyed = { key: string };

export type Input = Filled<api.Input, "variable">;
export type Output = Filled<api.Output, never, Measure>;
export type Fact = Filled<api.Fact, "optional_fields" | "required_fields", Measure>;
export type Decision = Filled<api.Decision, "aliases", Measure & { logic: Table | Logic | null }>;
export type Logic = Exclude<api.Logic, api.Table>;
export type Hold = Filled<api.Hold, never, Keyed>;
export type Guarantee = Filled<api.Guarantee, never, Keyed>;
export type Case = Filled<api.Case, never, Keyed & { held: boolean | null }>;

export interface Rule extends Required<Omit<api.Rule, "when" | "then">> {
  /** Blank cells are left out, so that adding a column changes no rule. */
  cells: Record<string, string>;
  /** The cells as they came, where their number does not fit the columns. The fault stays until the rule is edited. */
  uneven?: { when: string[]; then: string[] };
}

export type Table = Filled<api.Table, "type" | "each", {
  aggregation: api.Table["aggregation"] | null;
  inputs: Input[];
  outputs: Output[];
  rules: Rule[];
}>;

export interface ItemDefinition extends Omit<api.ItemDefinition, "decimals" | "fields">, Measure {
  fields?: ItemDefinition[];
}

export interface Doc
  extends Filled<Pick<api.Definitions, "entry" | "zone" | "knowledge" | "services">, "knowledge" | "services"> {
  facts: Fact[];
  decisions: Decision[];
  holds: Hold[];
  guarantees: Guarantee[];
  cases: Case[];
  types?: ItemDefinition[];
}

/** The server's JSON. Only this module looks inside it. */
// deno-lint-ignore no-explicit-any
export type Wire = Record<string, any>;

export const ANY = "-";
export const INPUT = { expression: "", label: "", type: "", allowed: "" };
export const MEASURE: Measure = { unit: "", decimals: null };
export const OUTPUT = { ...MEASURE, name: "", label: "", type: "", allowed: "", default: "" };
export const FACT = {
  ...MEASURE,
  type: "",
  description: "",
  optional: false,
  sensitive: false,
  default: "",
  allowed: "",
};
export const DECISION = { ...MEASURE, type: "", description: "", requires: [], logic: null };
export const HOLD = { reason: "", approvals: 1, expires_in: "P1D", queue: "" };

export function newId(prefix: string): string {
  const random = crypto.getRandomValues(new Uint32Array(2));
  return `${prefix}_${[...random].map((part) => part.toString(36)).join("")}`;
}

export function isTable(logic: unknown): logic is Table {
  return (logic as Table | null | undefined)?.kind === "table";
}

/** `earlier` is the document that this one descends from. Its holds, guarantees and cases lend their keys. */
export function fromWire(wire: Wire, earlier?: Doc): Doc {
  return {
    entry: "",
    zone: "",
    ...wire,
    facts: filled(wire.facts, FACT),
    types: typesFromWire(wire.types),
    decisions: filled<Decision>(wire.decisions, DECISION).map((decision) =>
      isTable(decision.logic) ? { ...decision, logic: tableFromWire(decision.logic) } : decision
    ),
    holds: keyed(filled(wire.holds, HOLD), earlier?.holds, ["when", "reason"], true),
    guarantees: keyed(filled(wire.guarantees, { name: "" }), earlier?.guarantees, ["name", "when"], true),
    cases: keyed(filled(wire.cases, { facts: {}, result: "null", held: null }), earlier?.cases, ["name", "facts"]),
  };
}

export function toWire(doc: Doc): Wire {
  const unkeyed = (items: { key: string }[]) => items.map(({ key: _, ...rest }) => rest);
  return {
    ...doc,
    decisions: doc.decisions.map((decision) =>
      isTable(decision.logic) ? { ...decision, logic: tableToWire(decision.logic) } : decision
    ),
    holds: unkeyed(doc.holds),
    guarantees: unkeyed(doc.guarantees),
    cases: unkeyed(doc.cases),
  };
}

export function tableToWire(table: Table): Wire {
  const rules = table.rules.map(({ cells, uneven, ...rest }) => ({
    ...rest,
    when: uneven?.when ?? table.inputs.map(({ id }) => cells[id] ?? ANY),
    then: uneven?.then ?? table.outputs.map(({ id }) => cells[id] ?? ""),
  }));
  return { ...table, rules };
}

function tableFromWire(wire: Wire): Table {
  const inputs = filled<Input>(wire.inputs, INPUT);
  const outputs = filled<Output>(wire.outputs, OUTPUT);
  const rules = (wire.rules ?? []).map(({ when = [], then = [], ...rest }: Wire) => {
    const rule = { reason: "", ...rest, cells: {} } as Rule;
    inputs.forEach(({ id }, x) => (when[x] ?? ANY) !== ANY && (rule.cells[id] = when[x]));
    outputs.forEach(({ id }, x) => then[x] && (rule.cells[id] = then[x]));
    if (when.length !== inputs.length || then.length !== outputs.length) rule.uneven = { when, then };
    return rule;
  });
  return { hit_policy: "UNIQUE", aggregation: null, ...wire, inputs, outputs, rules } as Table;
}

function typesFromWire(items?: Wire[]): ItemDefinition[] {
  return filled<ItemDefinition>(items, MEASURE).map((item) => ({ ...item, fields: typesFromWire(item.fields) }));
}

function filled<T>(items: Wire[] | undefined, defaults: object): T[] {
  return (items ?? []).map((item) => ({ ...defaults, ...item }) as T);
}

/**
 * An item with no key takes that of an earlier one that it equals or, failing that, that shares a telling field with it.
 * With `byPlace`, the last resort is the one whose place it has, in a list of the same length.
 */
function keyed<T extends { key: string }>(items: T[], earlier: T[] = [], telling: (keyof T)[], byPlace = false): T[] {
  const free = new Set(earlier.filter((old) => !items.some(({ key }) => key === old.key)));
  const tests = [
    (item: T, old: T) => deepEqual({ ...item, key: old.key }, old),
    ...telling.map((field) => (item: T, old: T) => item[field] !== "" && deepEqual(item[field], old[field])),
    (item: T, old: T) => byPlace && items.length === earlier.length && items.indexOf(item) === earlier.indexOf(old),
  ];
  for (const matches of tests) {
    for (const item of items.filter(({ key }) => !key)) {
      const old = free.values().find((old) => matches(item, old));
      if (old && free.delete(old)) item.key = old.key;
    }
  }
  return items.map((item) => ({ ...item, key: item.key ?? newId("key") }));
}
