/** The state of "try it". The server evaluates the saved draft, again whenever the facts or the draft change. */

import { computed, effect, signal } from "@preact/signals";
import type { Trial } from "../api.gen.ts";
import { TYPED } from "../model/parsed.ts";
import { type Data, dataOf } from "../model/structures.ts";
import { base, sync } from "../sync/autosave.ts";
import { parseAll } from "../sync/parseQueue.ts";
import { report } from "../sync/report.ts";
import { call } from "../sync/server.ts";

export type Panel = "try" | "facts" | "holds" | "cases" | "guarantees" | "problems";

const PAUSE_MS = 200;

export const panel = signal<Panel | undefined>("try");
/** By fact name, FEEL text or typed text. */
export const given = signal<Record<string, string>>({});
/** The id of the decision to try, where it is not the entry. */
export const chosen = signal("");
export const trial = signal<Trial | undefined>(undefined);
export const errorMessage = signal("");
export const trying = signal(false);

export const target = computed(() =>
  [chosen.value, report.value.entry, ...Object.keys(report.value.needs)].find((id) => report.value.needs[id]) ?? ""
);
export const parameters = computed(() =>
  report.value.facts.filter(({ name }) => report.value.needs[target.value]?.includes(name))
);

let latest = 0;

function sent(data: Data): object {
  if (typeof data === "string") return { text: data.replace(TYPED, ""), typed: data.startsWith(TYPED) };
  if (Array.isArray(data)) return { items: data.map(sent) };
  return { fields: Object.fromEntries([...data].map(([name, value]) => [name, sent(value)])) };
}

function show(reply: Trial | undefined, error = ""): void {
  [trial.value, errorMessage.value, trying.value] = [reply, error, false];
}

export async function tryIt(): Promise<void> {
  const turn = ++latest;
  const entries = parameters.value.filter(({ name }) => given.value[name])
    .map((fact) => [fact.name, sent(dataOf(given.value[fact.name], fact))]);
  trying.value = true;
  try {
    const reply = await call<Trial>("try", { decision: target.value, facts: Object.fromEntries(entries) });
    await parseAll(reply);
    if (turn === latest) show(reply);
  } catch (failure) {
    if (turn === latest) show(undefined, (failure as Error).message);
  }
}

export async function saveAndTry(): Promise<void> {
  trying.value = true;
  if (await sync()) return tryIt();
  show(undefined, "The draft has to be saved before it can be tried.");
}

/** Loads an example, such as a test case's facts, and runs it. */
export async function tryFacts(facts: Record<string, string>, decision = ""): Promise<void> {
  await parseAll({ facts });
  given.value = facts;
  chosen.value = decision;
  panel.value = "try";
  saveAndTry();
}

export function forget(): void {
  latest++;
  given.value = {};
  show(undefined);
}

effect(() => {
  const filled = parameters.value.every(({ name, optional }) => optional || given.value[name]);
  const wanted = trial.peek() || (filled && Object.values(given.value).some(Boolean));
  if (!wanted || report.value.revision !== base.peek().revision) return;
  const timer = setTimeout(tryIt, PAUSE_MS);
  return () => clearTimeout(timer);
});
