/** Changes that need the FEEL parser, so that the server makes them. It saves nothing. */

import type { Signal } from "@preact/signals";
import { produce } from "immer";
import type { Rewritten } from "../api.gen.ts";
import { type Doc, fromWire, type ItemDefinition, toWire } from "../model/document.ts";
import { merge } from "../model/merge.ts";
import { shareStructure } from "../model/tree.ts";
import type { Call } from "./call.ts";

/** The document as the call at `path` rewrites it, with any edit that was made meanwhile. `prepare` alters what is sent. */
export async function rewritten(
  doc: Signal<Doc>,
  call: Call,
  path: string,
  asked: object,
  prepare: (draft: Doc) => void = () => {},
): Promise<Doc> {
  const sent = doc.value;
  const reply = await call<Rewritten>(path, { document: toWire(produce(sent, prepare)), ...asked });
  const fresh = fromWire(reply.document);
  // Every list keeps its order, whatever else changes in an item.
  for (const list of ["holds", "guarantees", "cases"] as const) {
    fresh[list].forEach((item, n) => item.key = sent[list][n].key);
  }
  return shareStructure(doc.value, merge(sent, doc.value, fresh, () => "mine"));
}

/** One person may rename what another, not knowing of it yet, uses by its old name. `base` is what both started from. */
export async function followRenames(doc: Signal<Doc>, call: Call, base: Doc): Promise<void> {
  for (const { id, name: old } of namedIn(base).flat()) {
    const siblings = namedIn(doc.value).find((parts) => parts.some((part) => part.id === id));
    if (!siblings || siblings.some(({ name }) => name === old)) continue;
    const { name } = siblings.find((part) => part.id === id)!;
    const takeBack = (draft: Doc) => void (namedIn(draft).flat().find((part) => part.id === id)!.name = old);
    // If it fails, the old name is left to be marked as unknown.
    doc.value = await rewritten(doc, call, "rename", { id, name }, takeBack).catch(() => doc.value);
  }
}

/** The groups within which no two share a name. */
function namedIn({ facts, decisions, types = [] }: Doc): { id: string; name: string }[][] {
  const within = ({ fields = [] }: ItemDefinition): ItemDefinition[][] => [fields, ...fields.flatMap(within)];
  return [[...facts, ...decisions], ...types.flatMap(within)];
}
