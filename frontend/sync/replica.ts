/** Keeps a store and the server's draft in step, by sending changes both ways. When to do so is autosave.ts's business. */

import { batch, computed, signal } from "@preact/signals";
import type { DraftReply, FeelTexts } from "../api.gen.ts";
import type { Store } from "../model/createStore.ts";
import { type Doc, fromWire, newId, toWire, type Wire } from "../model/document.ts";
import { addParsed, isMissing } from "../model/parsed.ts";
import { shareStructure } from "../model/tree.ts";
import { cellsToRetype, typedTextKey, typedTextsIn, withFeel, withRetyped } from "../model/typedText.ts";
import { type Call, CallError } from "./call.ts";
import { apply, diff } from "./delta.ts";
import { followRenames } from "./rewrite.ts";

/** Names one state of the server's draft. */
export type Stamp = Required<Pick<DraftReply, "revision" | "digest">>;
export type Reply = DraftReply & Stamp;

/** A save that has had no reply. It is sent again until it has one, and the server knows it by its id. */
interface Pending {
  id: string;
  doc: Doc;
}

/** All that another tab needs to take over. */
export interface UnsavedWork extends Stamp {
  base: Doc;
  mine: Doc;
  pending?: Pending;
}

/** Holds, guarantees and cases keep their keys, by which a change follows them. The server drops those. */
const sendable = (doc: Doc): Wire => ({
  ...toWire(doc),
  holds: doc.holds,
  guarantees: doc.guarantees,
  cases: doc.cases,
});

export function createReplica(store: Store, { revision, digest }: Stamp, call: Call) {
  const { doc, pendingInputs, names, notice } = store;
  /** The server's draft, as last seen. */
  const base = signal({ doc: doc.value, revision, digest });
  const pending = signal<Pending | undefined>(undefined);
  const unsaved = computed(() => doc.value !== base.value.doc || pending.value !== undefined);
  /** Others' changes that came while an input was open. */
  const waiting = signal<Reply | undefined>(undefined);

  /** Saves what is unsaved, or else fetches what others have saved. Only one may run at a time. Throws a `CallError`. */
  async function round(): Promise<void> {
    if (waiting.value) {
      // Text is read by the names that were on show when it was typed.
      await convertTypedText();
      await applyRemote(waiting.value);
    }
    if (!unsaved.value) {
      const { revision, digest } = base.value;
      await applyRemote(await call<Reply>(`draft?revision=${revision}&digest=${digest}`));
    }
    for (let again = true; again && unsaved.value;) again = await save();
  }

  /** Tells whether the newest edits are yet to be sent. */
  async function save(): Promise<boolean> {
    const repeated = pending.value !== undefined;
    if (!repeated) await convertTypedText();
    const sent = pending.value ?? { id: newId("save"), doc: doc.value };
    const { doc: saved, ...stamp } = base.value;
    const change = diff(sendable(saved), sendable(sent.doc));
    let reply: Reply = stamp;
    if (change) {
      pending.value = sent;
      reply = await call<Reply>("draft", { ...stamp, id: sent.id, change }).catch((error) => {
        if (error instanceof CallError && error.kind === "refused") pending.value = undefined;
        throw error;
      });
    }
    batch(() => {
      pending.value = undefined;
      if (!hasRemoteChanges(reply)) base.value = { doc: sent.doc, revision: reply.revision, digest: reply.digest };
    });
    return hasRemoteChanges(reply) ? applyRemote(reply) : repeated;
  }

  /** Ends when no typed text is left in the document. */
  async function convertTypedText(): Promise<void> {
    for (let items; (items = typedTextsIn(doc.value)).length;) {
      const marked = cellsToRetype(doc.value).map(({ feel }) => feel);
      if (marked.length) {
        const texts = [...new Set(marked)].filter(isMissing);
        if (texts.length) addParsed(await call("parse", { texts, names: names.value }));
        doc.value = withRetyped(doc.value);
        continue;
      }
      const { texts, parsed } = await call<FeelTexts>("feel", { items, names: names.value, parse: true });
      addParsed(parsed);
      const read = new Map(items.map((item, n) => [typedTextKey(item), texts[n]]));
      doc.value = withFeel(doc.value, (item) => read.get(typedTextKey(item)));
    }
  }

  /** Tells whether it did. */
  async function applyRemote(reply: Reply): Promise<boolean> {
    waiting.value = hasRemoteChanges(reply) && pendingInputs.value ? reply : undefined;
    if (!hasRemoteChanges(reply) || pendingInputs.value) return false;
    const { revision, digest, changes = [], document } = reply;
    const saved = base.value.doc;
    const wire = document ?? changes.reduce<unknown>(apply, sendable(saved));
    const theirs = shareStructure(saved, fromWire(wire as Wire, saved));
    await store.receive(saved, theirs, () => {
      base.value = { doc: theirs, revision, digest };
      notice.value = "Changes that were saved elsewhere have been brought in." +
        (store.selection.value.removed ? " The selected cell was removed." : "");
    });
    if (unsaved.value) await followRenames(doc, call, saved);
    return true;
  }

  function work(): UnsavedWork {
    const { doc: saved, ...stamp } = base.value;
    return { ...stamp, base: saved, mine: doc.value, pending: pending.value };
  }

  /** Goes on from where another tab stopped. Nothing may be unsaved here. */
  function resume(left: UnsavedWork): void {
    batch(() => {
      base.value = { doc: left.base, revision: left.revision, digest: left.digest };
      [pending.value, waiting.value] = [left.pending, undefined];
      store.adopt(left.mine);
    });
  }

  return { base, unsaved, waiting, round, convertTypedText, work, resume };
}

const hasRemoteChanges = ({ changes, document }: Reply) => Boolean(changes ?? document);
