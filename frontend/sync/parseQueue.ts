/** Has the server parse all FEEL in the draft, ahead of need, so that it can be shown and edited offline too. */

import { signal } from "@preact/signals";
import type { ParsedText } from "../api.gen.ts";
import { resultFields, subjectsOf } from "../model/columns.ts";
import { addParsed, isMissing, onMissing } from "../model/parsed.ts";
import { doc, names } from "../model/store.ts";
import type { CallError } from "./call.ts";
import { fetchWhile } from "./fetchWhile.ts";
import { call, page } from "./server.ts";

const BATCH = 2000;
/** The fields that hold FEEL, and those that hold it by column or by fact. */
const FEEL = ["allowed", "default", "when", "then", "result"];
const FEEL_BY_KEY = ["cells", "facts"];

/** What is on the screen goes before the rest. */
const [shown, rest] = [new Set<string>(), new Set(["true", "false", "held"])];
/** States of the document share what did not change, so only what is new is gone through. */
const visited = new WeakSet<object>();
export const parsing = signal(true);

addParsed(page.parsed);
const wake = () => parsing.value = shown.size + rest.size > 0;
onMissing((feel) => (shown.add(feel), queueMicrotask(wake)));
// Going through a large table must not hold up its first drawing.
doc.subscribe((latest) => setTimeout(() => (findMissing(latest, rest, visited), wake())));
fetchWhile(() => parsing.value, async () => {
  const queue = shown.size ? shown : rest;
  const batch = [...queue.values().take(BATCH)];
  await parse(batch.filter(isMissing));
  batch.forEach((feel) => queue.delete(feel));
  wake();
});

/** Ends when the FEEL in a reply is parsed, or the server has failed to answer. */
export const parseAll = (reply: object) =>
  parse([...findMissing(reply, new Set(), new WeakSet()).values().take(BATCH)]).catch(() => {});

function findMissing(part: object, found: Set<string>, seen: WeakSet<object>, key = ""): Set<string> {
  seen.add(part);
  for (const [name, inner] of Object.entries(part)) {
    if (typeof inner === "object" && inner && !seen.has(inner)) findMissing(inner, found, seen, name);
    if (typeof inner === "string" && (FEEL.includes(name) || FEEL_BY_KEY.includes(key)) && isMissing(inner)) {
      found.add(inner);
    }
  }
  return found;
}

/** What the server refuses stays a formula. */
async function parse(texts: string[]): Promise<void> {
  if (!texts.length) return;
  const subjects = [...subjectsOf(doc.peek()), ...doc.peek().decisions.flatMap((one) => resultFields(one, "result"))];
  try {
    const body = { texts, names: [...names.peek(), ...subjects.map(({ name }) => name)] };
    addParsed(await call<Record<string, ParsedText>>("parse", body));
  } catch (failure) {
    if ((failure as CallError).kind !== "refused") throw failure;
    addParsed(Object.fromEntries(texts.map((feel) => [feel, {}])));
  }
}
