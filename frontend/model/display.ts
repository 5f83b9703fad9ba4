/** How FEEL text is shown to someone who knows none, and how it is typed again. All but the plain shapes are formulas. */

import type { Constant } from "../api.gen.ts";
import type { Measure } from "./document.ts";
import { showNumber } from "./measures.ts";
import { constantsOf, isMissing, parsed, RETYPE, TYPED } from "./parsed.ts";

export interface Display {
  text: string;
  form: "blank" | "plain" | "formula";
}

const holdsNoText = (type: string) =>
  ["number", "integer", "boolean", "date", "time", "date and time"].includes(type) || type.endsWith(" duration");

export function choicesOf({ type, allowed }: { type: string; allowed: string }): string[] {
  return type === "boolean" ? ["true", "false"] : constantsOf(allowed).map(({ feel }) => feel);
}

/** In a pick list a text cannot be taken for anything else, so it needs no quotes. */
export function choiceLabel(literal: string, type: string): string {
  const [constant] = constantsOf(literal);
  return constant?.type === "string" && constant.words || display(literal, type).text;
}

/**
 * With a `measure`, the text is for reading only: an input and a copy take the bare number.
 * `many` marks a condition, where a comma parts values.
 */
export function display(feel: string, type = "string", measure: Measure = {}, many = false): Display {
  const text = feel.trim();
  if (text.startsWith(TYPED)) return { text: text.slice(1), form: "plain" };
  if (text === "" || text === "-") return { text: "", form: "blank" };
  const { parts } = parsed(feel);
  if (!parts) return { text, form: "formula" };
  const inList = (many && !holdsNoText(type)) || parts.includes(", ");
  const show = (part: string | Constant) => typeof part === "string" ? part : showConstant(part, type, measure, inList);
  return { text: parts.map(show).join(""), form: "plain" };
}

function showConstant(constant: Constant, column: string, measure: Measure, inList: boolean): string {
  const { feel, type, words = "", unquoted_in = [] } = constant;
  if (type === "number") return showNumber(feel, measure);
  if (type === "boolean") return column === "boolean" ? words : feel;
  const looksLikeSeveral = inList && (words.includes(",") || words.includes(";"));
  return type !== "string" || (unquoted_in.includes(column) && !looksLikeSeveral) ? words : feel;
}

/** A cell's FEEL as it must be typed, or pasted, to mean the same: a formula starts with `=`. */
export function clipboardText(feel: string, type = ""): string {
  const { text, form } = display(feel, type);
  if (form !== "formula") return feel.replace(TYPED, "");
  if (text.startsWith("=") || text === "null" || ("<>[]".includes(text[0]) && holdsNoText(type))) return text;
  // `=>` would be read as a comparison.
  return "<>".includes(text[0]) ? `= ${text}` : `=${text}`;
}

/** What an input starts with: the plain words where typing them again is sure to mean the same, else the FEEL. */
export function editText(feel: string, type: string, many = true): string {
  const shown = display(feel, type, {}, many);
  if (shown.form === "formula") return clipboardText(feel, type);
  if (shown.form === "blank" || feel.startsWith(TYPED)) return shown.text;
  // The list `1 day, 2 hours` would be read as one length of time.
  if (holdsNoText(type) && !(type.endsWith(" duration") && shown.text.includes(","))) return shown.text;
  const isTypable = parsed(feel).typable_in?.some(([one, kind]) => one === type && kind === (many ? "test" : "value"));
  return isTypable ? shown.text : feel;
}

/** A plain cell as typed text, for a column of another type to read. If it is not parsed yet, it is marked. */
export function typedAgain(feel: string): string {
  const { retyped } = parsed(feel);
  if (isMissing(feel)) return RETYPE + feel;
  return retyped ? TYPED + retyped : feel;
}
