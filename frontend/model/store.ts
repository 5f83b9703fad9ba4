/** The document being edited, what is in view, and the undo stack. Every edit goes through `change`. */

import { batch, computed, signal } from "@preact/signals";
import { produce, setAutoFreeze } from "immer";
import { page } from "../sync/server.ts";
import { type Decision, type Doc, fromWire, isTable } from "./document.ts";
import { merge } from "./merge.ts";

// Freezing would walk every rule of a large table.
setAutoFreeze(false);

export interface Point {
  x: number;
  y: number;
}

/** `anchor` is the active cell, and `head` the opposite corner of the range. */
export interface Selection {
  anchor: Point;
  head: Point;
  /** The view stays where it is. */
  still?: boolean;
}

interface Step {
  before: Doc;
  after: Doc;
  decision: string;
  selection: Selection;
  group?: string;
  time: number;
}

const UNDO_STEPS = 500;
const TYPING_PAUSE_MS = 1500;
export const FIRST_CELL: Selection = { anchor: { x: 0, y: 0 }, head: { x: 0, y: 0 } };

export const doc = signal(fromWire(page.document));
export const opened = signal(new URLSearchParams(location.search).get("decision") ?? doc.value.entry);
export const selection = signal(FIRST_CELL);
export const decision = computed<Decision | undefined>(() =>
  doc.value.decisions.find(({ id }) => id === opened.value) ?? doc.value.decisions[0]
);
export const table = computed(() => isTable(decision.value?.logic) ? decision.value.logic : undefined);
export const names = computed(() => {
  const { facts, decisions, knowledge = [], services = [] } = doc.value;
  const parts = [...facts, ...decisions, ...knowledge, ...services];
  return [...parts.map(({ name }) => name), ...decisions.flatMap(({ aliases = {} }) => Object.keys(aliases))];
});

/** Counts changes that the user did not type: a field that holds its own text then shows the document's again. */
export const arrivals = signal(0);
/** Counts open inputs whose text is not yet in the document. Others' changes wait, or they would be overwritten. */
export const drafting = signal(0);
export const notice = signal("");
export const past = signal<Step[]>([]);
export const future = signal<Step[]>([]);

/** Makes one undoable change. Changes of one `group` in quick succession, such as keystrokes, are undone together. */
export function change(recipe: (draft: Doc) => unknown, group?: string): void {
  changeTo(produce(doc.value, (draft) => void recipe(draft)), group);
}

export function changeTo(after: Doc, group?: string): void {
  if (page.readonly || after === doc.value) return;
  const last = past.value.at(-1);
  const time = performance.now();
  const joins = group && last?.group === group && time - last.time < TYPING_PAUSE_MS;
  const here = { decision: decision.value?.id ?? "", selection: selection.value };
  const step = { before: joins ? last.before : doc.value, after, group, time, ...here };
  batch(() => {
    past.value = [...past.value.slice(-UNDO_STEPS, joins ? -1 : undefined), step];
    future.value = [];
    notice.value = "";
    doc.value = after;
  });
}

export function changeDecision(recipe: (draft: Decision) => unknown, group?: string): void {
  const id = decision.value?.id;
  change((draft) => recipe(draft.decisions.find((other) => other.id === id)!), group);
}

/** Takes in a document that holds someone else's changes. */
export function adopt(merged: Doc): void {
  batch(() => {
    doc.value = merged;
    arrivals.value++;
    // An earlier step must not grow over their change, or undoing it would take that back too.
    past.value = past.value.map((step) => ({ ...step, group: undefined }));
  });
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);

/** Takes back a step by merging, so that what others have changed since then stays. */
function travel(from: typeof past, to: typeof past): void {
  const step = from.value.at(-1);
  if (!step) return;
  const reverted = merge(step.after, step.before, doc.value, () => "mine");
  batch(() => {
    from.value = from.value.slice(0, -1);
    to.value = [...to.value, { ...step, before: doc.value, after: reverted, group: undefined }];
    doc.value = reverted;
    opened.value = step.decision;
    selection.value = step.selection;
    notice.value = "";
    arrivals.value++;
  });
}
