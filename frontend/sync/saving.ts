/** Keeps the document and the server's draft in step: saves, retries, and takes in what others saved. */

import { computed, effect, signal } from "@preact/signals";
import { deepEqual } from "fast-equals";
import { type Doc, fromWire, toWire, type Wire } from "../model/document.ts";
import { type Collision, merge, type Side } from "../model/merge.ts";
import { adopt, doc, drafting, names, notice } from "../model/store.ts";
import { typingKey, typingsIn, withFeel } from "../model/typed.ts";
import * as backup from "./backup.ts";
import { call, Failure, page } from "./server.ts";

/** With `document`, the draft has moved on: nothing was saved, and this is what it holds now. */
interface Reply {
  revision: number;
  document?: Wire;
}

export interface Question {
  collisions: Collision[];
  docs: Doc[];
  answer(sides: Side[]): void;
}

const SAVE_AFTER_MS = 400;
const KEEP_AFTER_MS = 100;
const POLL_MS = 3000;

/** The server's draft, as last seen. */
export const base = signal({ doc: doc.value, revision: page.revision });
export const unsaved = computed(() => doc.value !== base.value.doc);
export const failure = signal<Failure | undefined>(undefined);
export const question = signal<Question | undefined>(undefined);

let running: Promise<void> = Promise.resolve();
let timer: ReturnType<typeof setTimeout>;
let keeping: ReturnType<typeof setTimeout>;
/** A save whose reply never came. It may have been stored all the same. */
let unconfirmed: Doc | undefined;

export function startSaving(): void {
  if (!page.readonly) running = recover();
  effect(() => {
    const [saved, mine] = [base.value.doc, doc.value];
    clearTimeout(keeping);
    if (saved !== mine) keeping = setTimeout(() => backup.keep(saved, mine), KEEP_AFTER_MS);
    schedule(saved === mine ? POLL_MS : SAVE_AFTER_MS);
  });
  addEventListener("online", () => sync());
  document.addEventListener("visibilitychange", () => {
    if (unsaved.value) backup.keep(base.value.doc, doc.value);
    sync();
  });
}

/** Runs one round after any that is under way. Tells whether the server then has everything. */
export async function sync(): Promise<boolean> {
  await (running = running.then(round));
  return !unsaved.value;
}

function schedule(delay: number): void {
  clearTimeout(timer);
  timer = setTimeout(sync, delay);
}

async function round(): Promise<void> {
  try {
    if (unsaved.value) await save();
    else if (!document.hidden) await takeIn(await call<Reply>(`draft?revision=${base.value.revision}`));
    // A backup that outlived its save could one day bring back a change that has since been taken back.
    if (!unsaved.value) await backup.discard();
    failure.value = undefined;
  } catch (error) {
    failure.value = error instanceof Failure ? error : new Failure("refused", String(error));
  }
  schedule(unsaved.value && !failure.value && !drafting.value ? SAVE_AFTER_MS : POLL_MS);
}

async function save(): Promise<void> {
  await turnIntoFeel();
  const sent = doc.value;
  const earlier = unconfirmed;
  unconfirmed ??= sent;
  const reply = await call<Reply>("draft", { revision: base.value.revision, document: toWire(sent) });
  if (!reply.document) {
    base.value = { doc: sent, revision: reply.revision };
  } else if (earlier && deepEqual(fromWire(reply.document, earlier), earlier)) {
    base.value = { doc: earlier, revision: reply.revision };
  } else if (!await takeIn(reply)) {
    return;
  }
  unconfirmed = undefined;
  if (reply.document && unsaved.value) await save();
}

/** Ends when no typed text is left in the document. */
export async function turnIntoFeel(): Promise<void> {
  for (let items; (items = typingsIn(doc.value)).length;) {
    const { texts } = await call<{ texts: string[] }>("feel", { items, names: names.value });
    const read = new Map(items.map((item, n) => [typingKey(item), texts[n]]));
    doc.value = withFeel(doc.value, (item) => read.get(typingKey(item)));
  }
}

async function takeIn({ revision, document }: Reply): Promise<boolean> {
  if (!document || drafting.value) return false;
  const theirs = fromWire(document, base.value.doc);
  const merged = await reconcile(base.value.doc, doc.value, theirs);
  base.value = { doc: theirs, revision };
  adopt(deepEqual(merged, theirs) ? theirs : merged);
  notice.value = "Changes that were saved elsewhere have been brought in.";
  return true;
}

/** Merges, and puts whatever collides to the user. */
async function reconcile(from: Doc, mine: Doc, theirs: Doc): Promise<Doc> {
  const collisions: Collision[] = [];
  const merged = merge(from, mine, theirs, (collision) => (collisions.push(collision), "mine"));
  if (!collisions.length) return merged;
  failure.value = undefined;
  const sides = await new Promise<Side[]>((answer) => question.value = { collisions, docs: [mine, theirs], answer });
  question.value = undefined;
  const chosen = new Map(collisions.map(({ path }, n) => [JSON.stringify(path), sides[n]]));
  return merge(from, mine, theirs, ({ path }) => chosen.get(JSON.stringify(path)) ?? "mine");
}

async function recover(): Promise<void> {
  for (const left of await backup.leftBehind()) {
    const merged = await reconcile(left.base, left.mine, fromWire(toWire(doc.value), left.base));
    if (!deepEqual(toWire(merged), toWire(doc.value))) {
      // Keys of holds, guarantees and cases differ from tab to tab.
      adopt(fromWire(toWire(merged), doc.value));
      notice.value = "Changes that were not saved last time have been restored.";
      await backup.keep(base.value.doc, doc.value);
    }
    await backup.discard(left.key);
  }
}
