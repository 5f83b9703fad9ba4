/** When the page saves, retries, looks for what others saved, and keeps or restores unsaved work. */

import { effect, signal } from "@preact/signals";
import { deepEqual } from "fast-equals";
import { toWire } from "../model/document.ts";
import { doc, drafting, notice, question, store } from "../model/store.ts";
import * as backup from "./backup.ts";
import { Failure } from "./failure.ts";
import { createReplica } from "./replica.ts";
import { call, page } from "./server.ts";

const SAVE_AFTER_MS = 200;
const KEEP_AFTER_MS = 100;
const POLL_MS = 3000;

const replica = createReplica(store, page, call);
export const { base, unsaved, turnIntoFeel } = replica;
export const failure = signal<Failure | undefined>(undefined);
export { question };

let running: Promise<void> = Promise.resolve();
let timer: ReturnType<typeof setTimeout>;
let leftBehind: backup.Backup[] = [];

export function startSaving(): void {
  if (!page.readonly) {
    running = backup.leftBehind().then((found) => (leftBehind = found).length ? round() : undefined);
  }
  effect(() => {
    [base.value, doc.value];
    schedule(unsaved.value ? SAVE_AFTER_MS : POLL_MS);
  });
  effect(() => {
    if (!unsaved.value) return;
    const work = replica.work();
    const keeping = setTimeout(() => backup.keep(work), KEEP_AFTER_MS);
    return () => clearTimeout(keeping);
  });
  // A quick typist has the next cell open before a reply can come, so changes that had to wait go in between two cells.
  effect(() => void (!drafting.value && replica.waiting.peek() && setTimeout(sync)));
  effect(() => void (question.value && (failure.value = undefined)));
  addEventListener("online", () => sync());
  document.addEventListener("visibilitychange", () => {
    keepUnsaved();
    sync();
  });
}

/** Runs one round after any that is under way. Tells whether the server then has everything. */
export async function sync(): Promise<boolean> {
  await (running = running.then(round));
  return !unsaved.value;
}

export async function keepUnsaved(): Promise<void> {
  if (unsaved.value) await backup.keep(replica.work());
}

function schedule(delay: number): void {
  clearTimeout(timer);
  timer = setTimeout(sync, delay);
}

async function round(): Promise<void> {
  try {
    while (leftBehind.length && !unsaved.value && !drafting.value) await restore(leftBehind.shift()!);
    if (unsaved.value || !document.hidden) await replica.round();
    // A backup that outlived its save could one day bring back a change that has since been taken back.
    if (!unsaved.value) await backup.discard();
    failure.value = undefined;
  } catch (error) {
    failure.value = error instanceof Failure ? error : new Failure("refused", String(error));
  }
  schedule(unsaved.value && !failure.value && !drafting.value ? SAVE_AFTER_MS : POLL_MS);
}

async function restore(left: backup.Backup): Promise<void> {
  const before = doc.value;
  replica.resume(left);
  try {
    await keepUnsaved();
    await backup.discard(left.key);
    await replica.round();
    // The work may have been saved just before its tab closed, and others may have gone on from there.
    await replica.round();
  } finally {
    const restored = !deepEqual(toWire(before), toWire(doc.value));
    notice.value = restored ? "Changes that were not saved last time have been restored." : "";
  }
}
