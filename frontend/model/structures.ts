/** A value as the inputs of a form: one for each field of a structure, and those again for each item of a list. */

import type { Clause } from "./conditions.ts";
import { LITERAL, ROWS, TYPED } from "./display.ts";

/** As decisions/editor/shapes.py sends it. Only a list of structures has an `item`. */
export interface Shape {
  type: string;
  allowed: string;
  unit?: string;
  fields: Field[];
  item?: Shape;
}

export interface Field extends Shape {
  name: string;
}

/** A list, a structure, or one input's text: FEEL, or typed text. */
export type Data = string | Data[] | Map<string, Data>;

/** One input. It lies `within` the items and fields that lead to its subject. */
type Part = Clause & { within?: (string | number)[] };

const TOKEN = new RegExp(String.raw`\s*(${LITERAL}|null|[[\]{},:]|[^[\]{},:"]+?(?=\s*:))\s*`, "gy");
const PLAIN = new RegExp(`^(?:${LITERAL}|null)$`);

/** FEEL that is only lists, structures and plain values, taken apart. Any other stays one text. */
export function parsed(feel: string): Data {
  const tokens = [...feel.matchAll(TOKEN)];
  if (tokens.map(([whole]) => whole).join("") !== feel) return feel;
  let at = 0;
  const next = () => tokens[at++]?.[1] ?? "";
  function until(close: string, read: () => boolean): boolean {
    if (tokens[at]?.[1] === close) return Boolean(next());
    for (let sign = ","; sign !== close; sign = next()) if (sign !== "," || !read()) return false;
    return true;
  }
  function value(): Data | undefined {
    const token = next();
    const [items, fields] = [[] as Data[], new Map<string, Data>()];
    const read = (keep: (data: Data) => unknown) => {
      const data = value();
      return data !== undefined && Boolean(keep(data));
    };
    const entry = (key = next()) =>
      !key.includes("\\") && next() === ":" && read((data) => fields.set(key.replaceAll('"', ""), data));
    if (token === "[") return until("]", () => read((data) => items.push(data))) ? items : undefined;
    if (token === "{") return until("}", entry) ? fields : undefined;
    return PLAIN.test(token) ? token : undefined;
  }
  const data = value();
  return data !== undefined && at === tokens.length ? data : feel;
}

function feelOf(data: Data): string {
  if (typeof data === "string") return data || "null";
  if (Array.isArray(data)) return `[${data.map(feelOf).join(", ")}]`;
  return `{${[...data].map(([name, value]) => `${JSON.stringify(name)}: ${feelOf(value)}`).join(", ")}}`;
}

/** Taken apart as far as the shape has inputs for it. What does not fit them stays one text, so that nothing is lost. */
export function dataOf(text: string, shape: Shape): Data {
  if (text.startsWith(ROWS)) return assembled(JSON.parse(text.slice(ROWS.length)));
  return shape.item || shape.fields.length ? fitted(parsed(text), shape) : text;
}

function fitted(data: Data, { item, fields }: Shape): Data {
  if (typeof data === "string") return data;
  if (Array.isArray(data)) return item ? data.map((one) => fitted(one, item)) : feelOf(data);
  const shapes = new Map(fields.map((field) => [field.name, field]));
  if (!data.size || data.keys().some((name) => !shapes.has(name))) return feelOf(data);
  return new Map([...data].map(([name, value]) => [name, fitted(value, shapes.get(name)!)]));
}

/** The value as FEEL. While an input still holds typed text, the inputs themselves stand in for it. */
export function textOf(data: Data, shape: Shape): string {
  return data === "" ? "" : structureOf(partsOf(data, shape, []));
}

function partsOf(data: Data, shape: Shape, within: (string | number)[]): Part[] {
  if (typeof data === "string" || (Array.isArray(data) && !data.length)) {
    const subject = { name: "", type: shape.type, allowed: shape.allowed, unit: shape.unit };
    return [{ subject, within, operator: "=", value: feelOf(data) }];
  }
  return [...data.entries()].flatMap(([key, value]) =>
    partsOf(value, shape.item ?? shape.fields.find(({ name }) => name === key) ?? shape, [...within, key])
  );
}

export function structureOf(parts: Part[]): string {
  return parts.some(({ value }) => value.startsWith(TYPED)) ? ROWS + JSON.stringify(parts) : feelOf(assembled(parts));
}

function assembled(parts: Part[]): Data {
  function put(data: Data | undefined, [step, ...rest]: (string | number)[], value: string): Data {
    if (step === undefined) return value === "[]" ? [] : value;
    if (typeof step === "string") {
      const fields = data instanceof Map ? data : new Map<string, Data>();
      return fields.set(step, put(fields.get(step), rest, value));
    }
    const items = Array.isArray(data) ? data : [];
    items[step] = put(items[step], rest, value);
    return items;
  }
  const path = ({ within = [], subject }: Part) => subject.name ? [...within, subject.name] : within;
  return parts.reduce<Data>((data, part) => put(data, path(part), part.value), "");
}
