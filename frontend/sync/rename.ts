/** Renaming needs the FEEL parser, so the server does it, and the result comes back as one undoable change. */

import type { Each } from "../api.gen.ts";
import { changeTo, doc } from "../model/store.ts";
import { convertTypedText } from "./autosave.ts";
import { rewritten } from "./rewrite.ts";
import { call } from "./server.ts";

/** The last renaming that is under way. */
export let renaming: Promise<void> | undefined;

/** Renames the fact, field or decision `id`, or that decision's result `column`, with all its uses. Throws a `CallError`. */
export function rename(name: string, id: string, column?: string, group?: string): Promise<void> {
  return rewrite("rename", { id, column, name }, group);
}

/** As `RepeatRequest` in decisions/editor/api.py. */
interface Repetition {
  each: Each | null;
  facts?: string[];
  new_list?: boolean;
}

/** Makes the table of the decision `id` run for each item of a list, or once. Throws a `CallError`. */
export function repeatTable(id: string, repetition: Repetition, group?: string): Promise<void> {
  return rewrite("repeat", { id, ...repetition }, group);
}

async function rewrite(path: string, asked: object, group?: string): Promise<void> {
  const mine = renaming = (renaming ?? Promise.resolve()).catch(() => {}).then(async () => {
    await convertTypedText();
    changeTo(await rewritten(doc, call, path, asked), group);
  });
  try {
    await mine;
  } finally {
    if (renaming === mine) renaming = undefined;
  }
}
