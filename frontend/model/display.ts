/** How FEEL text looks to someone who knows none. Only the plainest shapes are dressed up; the rest shows as a formula. */

import type { Measure } from "./document.ts";
import { showNumber } from "./measures.ts";

export const LITERAL = String.raw`"(?:[^"\\]|\\.)*"|-?\d*\.?\d+|true|false|` +
  String.raw`(?:date and time|date|time|duration)\("[^"]*"\)|@"[^"]*"`;
export const LITERALS = String.raw`(?:${LITERAL})(?:\s*,\s*(?:${LITERAL}))*`;
const LIST = new RegExp(`^${LITERALS}$`);
const NEGATION = new RegExp(String.raw`^not\(\s*(${LITERALS})\s*\)$`);
const COMPARISON = new RegExp(String.raw`^([<>]=?|!=)\s*(${LITERAL})$`);
const EITHER = new RegExp(String.raw`^([<>]=?\s*(?:${LITERAL}))\s*,\s*([<>]=?\s*(?:${LITERAL}))$`);
const RANGE = new RegExp(String.raw`^([[(\]])\s*(${LITERAL})\s*\.\.\s*(${LITERAL})\s*([\])[])$`);
const DURATION = /^P(?:(\d{1,9})Y)?(?:(\d{1,9})M)?(?:(\d{1,9})D)?(?:T(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,9})S)?)?$/;
const WORDS = /^"[\p{L}\p{N}][\p{L}\p{M}\p{N}\p{Sc} _.,;:!?'’%&+/()-]*"$/u;
const UNITS = ["year", "month", "day", "hour", "minute", "second"];
const SIGNS: Record<string, string> = { "<=": "≤", ">=": "≥", "!=": "≠" };

/** Text that was typed, and that the server has yet to turn into FEEL, starts with this character. */
export const TYPED = "\u0001";
/** Starts the JSON of a form's rows, which stands in for their FEEL while one of them holds typed text. */
export const ROWS = TYPED + TYPED;
export const typed = (text: string) => text.trim() && TYPED + text;

export interface Look {
  text: string;
  form: "blank" | "plain" | "formula";
}

/** The FEEL text of each value in a plain list of values. */
export function literals(feel: string): string[] {
  return LIST.test(feel.trim()) ? feel.match(new RegExp(LITERAL, "g"))! : [];
}

export function choicesOf({ type, allowed }: { type: string; allowed: string }): string[] {
  return type === "boolean" ? ["true", "false"] : literals(allowed);
}

/** In a pick list a text cannot be taken for anything else, so it needs no quotes. */
export function choiceLabel(literal: string, type: string): string {
  return /^".+"$/s.test(literal) ? literal.slice(1, -1).replace(/\\(["\\])/g, "$1") : look(literal, type).text;
}

/**
 * With a `measure`, the text is for reading only: an input and a copy take the bare number.
 * `many` marks a condition, where a comma parts values.
 */
export function look(feel: string, type = "string", measure: Measure = {}, many = false): Look {
  const text = feel.trim();
  if (text.startsWith(TYPED)) return { text: text.slice(1), form: "plain" };
  if (text === "" || text === "-") return { text: "", form: "blank" };
  const plain = dressed(text, (literal) => showLiteral(literal, type, measure), many && !holdsNoText(type));
  return plain === undefined ? { text, form: "formula" } : { text: plain, form: "plain" };
}

function dressed(text: string, show: (literal: string) => string, many = false): string | undefined {
  const list = (feel: string) => {
    const items = literals(feel);
    return items.map((item) => (many || items.length > 1) && /^".*[,;]/.test(item) ? item : show(item)).join(", ");
  };
  if (LIST.test(text)) return list(text);
  let found;
  if ((found = NEGATION.exec(text))) return `except ${list(found[1])}`;
  if ((found = COMPARISON.exec(text))) return `${SIGNS[found[1]] ?? found[1]} ${show(found[2])}`;
  if ((found = EITHER.exec(text))) return `${dressed(found[1], show)} or ${dressed(found[2], show)}`;
  if ((found = RANGE.exec(text))) {
    const [, open, low, high, close] = found;
    if (open === "[" && close === "]") return `${show(low)} to ${show(high)}`;
    return `${open === "[" ? "≥" : ">"} ${show(low)} and ${close === "]" ? "≤" : "<"} ${show(high)}`;
  }
}

function showLiteral(literal: string, type: string, measure: Measure): string {
  if (literal === "true" || literal === "false") {
    return type !== "boolean" ? literal : literal === "true" ? "yes" : "no";
  }
  const inner = /"(.*)"/s.exec(literal)?.[1];
  if (inner === undefined) return showNumber(literal, measure);
  if (!literal.startsWith('"')) return showDuration(inner);
  // Typing that could not be read is kept as a text, and marked. It shows as it was typed.
  if (["number", "integer", "date"].includes(type) && !/^[-\d.]*$|^any$|\\/i.test(inner)) return inner;
  // Quotes stay wherever the text could be taken for something else.
  const clear = (type === "string" ? /^[\p{L}\p{N}]/u : /^\p{L}/u).test(inner) && (type === "string" || type === "");
  const ambiguous = /^(any$|except |null$)/i.test(inner) || (type === "" && /^(true|false)$/i.test(inner));
  return clear && !ambiguous && !inner.includes("\\") ? inner : literal;
}

/** `P1DT2H` as "1 day 2 hours". Any other text stays as it is. */
function showDuration(text: string): string {
  const counts = DURATION.exec(text)?.slice(1) ?? [];
  return counts.flatMap((count, n) => count ? `${count} ${UNITS[n]}${count === "1" ? "" : "s"}` : []).join(" ") || text;
}

/** A cell's FEEL as it must be typed, or pasted, to mean the same: a formula starts with `=`. */
export function written(feel: string, type = ""): string {
  const { text, form } = look(feel, type);
  if (form !== "formula") return feel.replace(TYPED, "");
  const isTest = /^[<>[\]]/.test(text);
  if (text.startsWith("=") || text === "null" || (isTest && holdsNoText(type))) return text;
  // `=>` would be read as a comparison.
  return /^[<>]/.test(text) ? `= ${text}` : `=${text}`;
}

const holdsNoText = (type: string) => /^(number|integer|boolean|date|time|date and time|.* duration)$/.test(type);

/** What an input starts with: the plain look where typing it again is sure to mean the same, else what is `written`. */
export function editable(feel: string, type: string, many = true): string {
  const shown = look(feel, type, {}, many);
  if (shown.form === "formula") return written(feel, type);
  if (shown.form === "blank" || feel.startsWith(TYPED)) return shown.text;
  // The list `1 day, 2 hours` would be read as one length of time.
  if (holdsNoText(type) && !(type.endsWith(" duration") && shown.text.includes(","))) return shown.text;
  const items = literals(feel);
  const simple = (item: string) =>
    type === "string"
      ? WORDS.test(item) && !/^"null\b| "$/.test(item) && !(many && /^"not\b| or |[,;()]/i.test(item))
      : /^"\p{L}[\p{L}\p{N} _.'-]*"$/u.test(item) && !/^"not | or | "$/i.test(item);
  return items.length && items.every(simple) ? shown.text : feel;
}

/** A plain cell as typed text, for a column of another type to read. */
export function typedAgain(feel: string): string {
  const texts = literals(feel);
  if (!texts.length || !texts.every((text) => /^"(?!=)[^"\\]+"$/.test(text))) {
    return texts.length && !feel.includes('"') ? TYPED + look(feel).text : feel;
  }
  const words = texts.map((text) => text.slice(1, -1));
  if (words.some((word) => /[,;]/.test(word) && (words.length > 1 || !/\d,\d/.test(word)))) return feel;
  // As text, `> 1,000` became two values. `0-1,500` did too, but may have been meant so, and stays to be marked.
  const text = words.join(", ");
  if (!/\d, \d{3}(?!\d)/.test(text) || words.every((word) => /^[1-9]\d*$/.test(word))) return TYPED + text;
  return /\d, 0\d\d(?!\d)/.test(text) ? TYPED + text.replace(/(?<=\d), (?=\d{3}(?!\d))/g, ",") : feel;
}
