/** Has the server parse all FEEL in the draft, ahead of need, so that it can be shown and edited offline too. */

import { effect, signal } from "@preact/signals";
import type { ParsedText } from "../api.gen.ts";
import { resultFields, subjectsOf } from "../model/columns.ts";
import { addParsed, isMissing, onMissing } from "../model/parsed.ts";
import { doc, names } from "../model/store.ts";
import type { Failure } from "./call.ts";
import { call, page, pause } from "./server.ts";

const BATCH = 2000;
/** The fields that hold FEEL, and those that hold it by column or by fact. */
const FEEL = ["allowed", "default", "when", "then", "result"];
const FEEL_BY_KEY = ["cells", "facts"];

/** What is on the screen goes before the rest. */
const [shown, rest] = [new Set<string>(), new Set(["true", "false", "held"])];
const visited = new WeakSet<object>();
export const parsing = signal(true);
let busy = false;

export function startParsing(): void {
  addParsed(page.parsed);
  onMissing((feel) => (shown.add(feel), queueMicrotask(parseQueued)));
  effect(() => {
    const latest = doc.value;
    // Going through a large table must not hold up its first drawing.
    setTimeout(() => (findMissing(latest, rest), parseQueued()));
  });
}

/** Ends when the FEEL in a reply is parsed, or the server has failed to answer. */
export async function parseAll(reply: object): Promise<void> {
  const texts = [...findMissing(reply, new Set()).values().take(BATCH)];
  if (texts.length) await parse(texts);
}

/** States of the document share what did not change, so only what is new is gone through. */
function findMissing(part: object, found: Set<string>, key = ""): Set<string> {
  visited.add(part);
  for (const [name, inner] of Object.entries(part)) {
    if (typeof inner === "object" && inner && !visited.has(inner)) findMissing(inner, found, name);
    if (typeof inner === "string" && (FEEL.includes(name) || FEEL_BY_KEY.includes(key)) && isMissing(inner)) {
      found.add(inner);
    }
  }
  return found;
}

async function parseQueued(): Promise<void> {
  if (busy) return;
  busy = true;
  for (let queue; (queue = shown.size ? shown : rest).size;) {
    parsing.value = true;
    const batch = [...queue.values().take(BATCH)];
    const texts = batch.filter(isMissing);
    if (!texts.length || await parse(texts)) batch.forEach((feel) => queue.delete(feel));
    else await pause();
  }
  parsing.value = busy = false;
}

/** Tells whether the server answered. What it refuses stays a formula. */
async function parse(texts: string[]): Promise<boolean> {
  const subjects = [...subjectsOf(doc.peek()), ...doc.peek().decisions.flatMap((one) => resultFields(one, "result"))];
  try {
    const body = { texts, names: [...names.peek(), ...subjects.map(({ name }) => name)] };
    addParsed(await call<Record<string, ParsedText>>("parse", body));
  } catch (failure) {
    if ((failure as Failure).kind !== "refused") return false;
    addParsed(Object.fromEntries(texts.map((feel) => [feel, {}])));
  }
  return true;
}
