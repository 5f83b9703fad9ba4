/** Renaming needs the FEEL parser, so the server does it, and the result comes back as one undoable change. */

import { deepEqual } from "fast-equals";
import { fromWire, toWire, type Wire } from "../model/document.ts";
import { merge } from "../model/merge.ts";
import { changeTo, doc } from "../model/store.ts";
import { turnIntoFeel } from "./saving.ts";
import { call } from "./server.ts";

/** The last renaming that is under way. */
export let renaming: Promise<void> | undefined;

/** Renames the fact or decision `id`, or that decision's result `column`, with all its uses. Throws a `Failure`. */
export async function rename(name: string, id: string, column?: string, group?: string): Promise<void> {
  const mine = renaming = (renaming ?? Promise.resolve()).catch(() => {}).then(() =>
    renameNow(name, id, column, group)
  );
  try {
    await mine;
  } finally {
    if (renaming === mine) renaming = undefined;
  }
}

async function renameNow(name: string, id: string, column?: string, group?: string): Promise<void> {
  await turnIntoFeel();
  const sent = doc.value;
  const reply = await call<{ document: Wire }>("rename", { document: toWire(sent), id, column, name });
  const renamed = fromWire(reply.document);
  // A renaming keeps every list's order, whatever else it changes in an item.
  for (const list of ["holds", "guarantees", "cases"] as const) {
    renamed[list].forEach((item, n) => item.key = sent[list][n].key);
  }
  if (!deepEqual(sent, renamed)) changeTo(merge(sent, doc.value, renamed, () => "mine"), group);
}
