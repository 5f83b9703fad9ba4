/** The edit of the active cell, while one is under way. */

import { signal } from "@preact/signals";
import { atSelection } from "../model/store.ts";
import { page } from "../sync/server.ts";
import { asTyped, editTextAt, write } from "./edits.ts";
import { active, focusGrid, range } from "./view.ts";

/** `start` is the text it opened with. An edit begun by typing has none, and the arrow keys then leave the cell. */
export interface Edit {
  text: string;
  start?: string;
  /** The place of the highlighted entry of the pick list. */
  highlighted?: number;
}

export const edit = signal<Edit | undefined>(undefined);

export function beginEdit(): void {
  if (page.readonly || edit.value) return;
  atSelection(() => {
    const text = editTextAt(active.value);
    edit.value = { text, start: text };
  });
  focusGrid();
}

/** Puts the text into the active cell, or into all of the selection. */
export function endEdit(everywhere = false): void {
  const { text, start } = edit.value ?? {};
  edit.value = undefined;
  if (text === undefined || (text === start && !everywhere)) return;
  atSelection(() => {
    const { x, y } = active.value;
    write(everywhere ? range.value : { x, y, x1: x, y1: y }, (_, column) => asTyped(text, column));
  });
}
