/** Keeps a store and the server's draft in step, by sending changes both ways. When to do so is saving.ts's business. */

import { batch, computed, signal } from "@preact/signals";
import type { DraftReply, FeelTexts } from "../api.gen.ts";
import { type Doc, fromWire, newId, toWire, type Wire } from "../model/document.ts";
import type { Store } from "../model/editing.ts";
import { addParsed } from "../model/parsed.ts";
import { sharing } from "../model/parts.ts";
import { typingKey, typingsIn, withFeel } from "../model/typed.ts";
import { apply, diff } from "./delta.ts";
import { type Call, Failure } from "./call.ts";
import { followRenames } from "./rewriting.ts";

/** Names one state of the server's draft. */
export type Stamp = Required<Pick<DraftReply, "revision" | "digest">>;
export type Reply = DraftReply & Stamp;

/** A save that has had no reply. It is sent again until it has one, and the server knows it by its id. */
interface Pending {
  id: string;
  doc: Doc;
}

/** All that another tab needs to take over. */
export interface Work extends Stamp {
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
  const { doc, drafting, names, notice } = store;
  /** The server's draft, as last seen. */
  const base = signal({ doc: doc.value, revision, digest });
  const pending = signal<Pending | undefined>(undefined);
  const unsaved = computed(() => doc.value !== base.value.doc || pending.value !== undefined);
  /** Others' changes that came while an input was open. */
  const waiting = signal<Reply | undefined>(undefined);

  /** Saves what is unsaved, or else fetches what others have saved. Only one may run at a time. Throws a `Failure`. */
  async function round(): Promise<void> {
    if (waiting.value) {
      // Text is read by the names that were on show when it was typed.
      await turnIntoFeel();
      await takeIn(waiting.value);
    }
    if (!unsaved.value) {
      const { revision, digest } = base.value;
      await takeIn(await call<Reply>(`draft?revision=${revision}&digest=${digest}`));
    }
    for (let again = true; again && unsaved.value;) again = await save();
  }

  /** Tells whether the newest edits are yet to be sent. */
  async function save(): Promise<boolean> {
    const repeated = pending.value !== undefined;
    if (!repeated) await turnIntoFeel();
    const sent = pending.value ?? { id: newId("save"), doc: doc.value };
    const { doc: saved, ...stamp } = base.value;
    const change = diff(sendable(saved), sendable(sent.doc));
    let reply: Reply = stamp;
    if (change) {
      pending.value = sent;
      reply = await call<Reply>("draft", { ...stamp, id: sent.id, change }).catch((error) => {
        if (error instanceof Failure && error.kind === "refused") pending.value = undefined;
        throw error;
      });
    }
    batch(() => {
      pending.value = undefined;
      if (!isNews(reply)) base.value = { doc: sent.doc, revision: reply.revision, digest: reply.digest };
    });
    return isNews(reply) ? takeIn(reply) : repeated;
  }

  /** Ends when no typed text is left in the document. */
  async function turnIntoFeel(): Promise<void> {
    for (let items; (items = typingsIn(doc.value)).length;) {
      const { texts, parsed } = await call<FeelTexts>("feel", { items, names: names.value, parse: true });
      addParsed(parsed);
      const read = new Map(items.map((item, n) => [typingKey(item), texts[n]]));
      doc.value = withFeel(doc.value, (item) => read.get(typingKey(item)));
    }
  }

  /** Tells whether it did. */
  async function takeIn(reply: Reply): Promise<boolean> {
    waiting.value = isNews(reply) && drafting.value ? reply : undefined;
    if (!isNews(reply) || drafting.value) return false;
    const { revision, digest, changes = [], document } = reply;
    const saved = base.value.doc;
    const theirs = sharing(saved, fromWire(document ?? changes.reduce<unknown>(apply, sendable(saved)) as Wire, saved));
    await store.receive(saved, theirs, () => {
      base.value = { doc: theirs, revision, digest };
      notice.value = "Changes that were saved elsewhere have been brought in." +
        (store.selection.value.removed ? " The selected cell was removed." : "");
    });
    if (unsaved.value) await followRenames(doc, call, saved);
    return true;
  }

  function work(): Work {
    const { doc: saved, ...stamp } = base.value;
    return { ...stamp, base: saved, mine: doc.value, pending: pending.value };
  }

  /** Goes on from where another tab stopped. Nothing may be unsaved here. */
  function resume(left: Work): void {
    batch(() => {
      base.value = { doc: left.base, revision: left.revision, digest: left.digest };
      [pending.value, waiting.value] = [left.pending, undefined];
      store.adopt(left.mine);
    });
  }

  return { base, unsaved, waiting, round, turnIntoFeel, work, resume };
}

const isNews = ({ changes, document }: Reply) => Boolean(changes ?? document);
