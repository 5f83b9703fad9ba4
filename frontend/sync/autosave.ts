/** When the page saves, retries, looks for what others saved, and keeps or restores unsaved work. */

import { effect, signal, untracked } from "@preact/signals";
import { deepEqual } from "fast-equals";
import { toWire } from "../model/document.ts";
import { conflictPrompt, doc, notice, past, pendingInputs, store } from "../model/store.ts";
import * as backup from "./backup.ts";
import { CallError } from "./call.ts";
import { createReplica } from "./replica.ts";
import { call, page } from "./server.ts";

const SAVE_AFTER_MS = 50;
const TYPING_PAUSE_MS = 400;
const KEEP_AFTER_MS = 1000;
const KEEP_SOON_MS = 50;
const POLL_MS = 3000;

const replica = createReplica(store, page, call);
export const { base, unsaved, convertTypedText } = replica;
export const failure = signal<CallError | undefined>(undefined);

let running: Promise<void> = Promise.resolve();
let busy = false;
let timer: ReturnType<typeof setTimeout>;
let keeping: ReturnType<typeof setTimeout> | undefined;
let leftBehind: backup.Backup[] = [];

export function startSaving(): void {
  if (!page.readonly) {
    running = backup.leftBehind().then((found) => (leftBehind = found).length ? round() : undefined);
  }
  effect(() => {
    doc.value;
    if (!busy) untracked(schedule);
  });
  effect(() => {
    replica.work();
    if (!unsaved.value) return stopKeeping();
    // Copying a large table takes a while, so a save that is likely to succeed gets the first chance.
    keeping ??= setTimeout(keepUnsaved, failure.peek() || !navigator.onLine ? KEEP_SOON_MS : KEEP_AFTER_MS);
  });
  // A quick typist has the next cell open before a reply can come, so changes that had to wait go in between two cells.
  effect(() => void (!pendingInputs.value && replica.waiting.peek() && setTimeout(sync)));
  effect(() => void (conflictPrompt.value && (failure.value = undefined)));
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
  stopKeeping();
  if (unsaved.value) await backup.keep(replica.work());
}

function stopKeeping(): void {
  clearTimeout(keeping);
  keeping = undefined;
}

/** Keystrokes in a field, which make a group, are saved at a pause. Any other edit is saved at once. */
function schedule(stuck = false): void {
  const soon = past.value.at(-1)?.group ? TYPING_PAUSE_MS : SAVE_AFTER_MS;
  clearTimeout(timer);
  timer = setTimeout(sync, unsaved.value && !stuck ? soon : POLL_MS);
}

async function round(): Promise<void> {
  clearTimeout(timer);
  busy = true;
  try {
    while (leftBehind.length && !unsaved.value && !pendingInputs.value) await restore(leftBehind.shift()!);
    if (unsaved.value || !document.hidden) await replica.round();
    // A backup that outlived its save could one day bring back a change that has since been taken back.
    if (!unsaved.value) await backup.discard();
    failure.value = undefined;
  } catch (error) {
    if (keeping) await keepUnsaved();
    failure.value = error instanceof CallError ? error : new CallError("refused", String(error));
  }
  busy = false;
  schedule(Boolean(failure.value || replica.waiting.value));
}

async function restore(left: backup.Backup): Promise<void> {
  const [before, said] = [doc.value, notice.value];
  replica.resume(left);
  try {
    await keepUnsaved();
    await backup.discard(left.key);
    await replica.round();
    // The work may have been saved just before its tab closed, and others may have gone on from there.
    await replica.round();
  } finally {
    const restored = !deepEqual(toWire(before), toWire(doc.value));
    notice.value = restored ? "Changes that were not saved last time have been restored." : said;
  }
}
