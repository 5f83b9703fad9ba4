/** FEEL text as the server has taken it apart (engine/dmn/plain/parsed.py). The page never parses any itself. */

import { signal } from "@preact/signals";
import type { Constant, ParsedText } from "../api.gen.ts";

/** Text that was typed, and that the server has yet to turn into FEEL, starts with this character. */
export const TYPED = "\u0001";
/** Starts the JSON of a form's rows, which stands in for their FEEL while one of them holds typed text. */
export const ROWS = TYPED + TYPED;
/** Starts the FEEL of a cell whose column changed its type before that FEEL was parsed. */
export const RETYPE = TYPED + "\u0002";
export const typed = (text: string) => text.trim() && TYPED + text;

const known = new Map<string, ParsedText>();
const assumed = new Map<string, ParsedText>();
/** Counts the times that more became known. */
export const parsedVersion = signal(0);
let request = (_feel: string) => {};

export const onMissing = (handler: typeof request) => request = handler;
export const isMissing = (feel: string) => !known.has(feel) && !feel.startsWith(TYPED);

/** Until the server has answered, a text counts as a formula: it shows as it is, and is edited after an `=`. */
export function parsed(feel: string): ParsedText {
  parsedVersion.value;
  if (isMissing(feel)) request(feel);
  return known.get(feel) ?? assumed.get(feel) ?? {};
}

export function addParsed(byText: Record<string, ParsedText> = {}): void {
  for (const [feel, one] of Object.entries(byText)) known.set(feel, one);
  parsedVersion.value++;
}

/** For FEEL that a form has put together, so that the form stays as it is until the server has answered. */
export function composed(feel: string, parts: ParsedText): string {
  assumed.set(feel, parts);
  return feel;
}

/** The values in a plain list of values. */
export function constantsOf(feel: string): Constant[] {
  const { is_list, parts = [] } = parsed(feel);
  return is_list ? parts.filter((part) => typeof part !== "string") : [];
}

export function listOf(constants: Constant[]): string {
  const parts = constants.flatMap((one) => [", ", one]).slice(1);
  return composed(constants.map(({ feel }) => feel).join(", "), { parts, is_list: true });
}

export const isNumber = (feel: string) => constantsOf(feel).map(({ type }) => type).join() === "number";
