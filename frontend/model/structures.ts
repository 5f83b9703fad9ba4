/** A value as the inputs of a form: one for each field of a structure, and those again for each item of a list. */

import type { Shape } from "../api.gen.ts";
import type { Clause } from "./conditions.ts";
import { composed, parsed, ROWS, TYPED } from "./parsed.ts";

/** A list, a structure, or one input's text: FEEL, or typed text. */
export type Data = string | Data[] | Map<string, Data>;

/** One input. It lies `within` the items and fields that lead to its subject. */
type Part = Clause & { within?: (string | number)[] };

function feelOf(data: Data): string {
  if (typeof data === "string") return data || "null";
  if (Array.isArray(data)) {
    const items = data.map(feelOf);
    return composed(`[${items.join(", ")}]`, { items });
  }
  const fields = [...data].map(([name, value]): [string, string] => [name, feelOf(value)]);
  return composed(`{${fields.map(([name, value]) => `${JSON.stringify(name)}: ${value}`).join(", ")}}`, { fields });
}

/** Taken apart as far as the shape has inputs for it. What does not fit them stays one text, so that nothing is lost. */
export function dataOf(text: string, shape: Shape): Data {
  if (text.startsWith(ROWS)) return assembled(JSON.parse(text.slice(ROWS.length)));
  const shapes = new Map(shape.fields.map((field) => [field.name, field]));
  const { items, fields = [] } = shape.item || shapes.size ? parsed(text) : {};
  if (items && shape.item) return items.map((item) => dataOf(item, shape.item!));
  if (!fields.length || fields.some(([name]) => !shapes.has(name))) return text;
  return new Map(fields.map(([name, value]) => [name, dataOf(value, shapes.get(name)!)]));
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
