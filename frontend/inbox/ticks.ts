/** A tick belongs to one revision of one request, and never to a place in the list. */

import { recall, remember } from "../session.ts";
import { boxOf, byId, rows } from "./page.ts";

const key = (): string => `ticks:${byId("several")!.dataset.person}`;
const stored = (): Record<string, string> => recall(key()) ?? {};

export const tickable = (): HTMLInputElement[] =>
  rows().flatMap((row) => boxOf(row) ?? []).filter((box) => !box.disabled);
export const ticked = (): HTMLInputElement[] => tickable().filter((box) => box.checked);

/** Those of rows that a filter hides are kept, but only the ticks in sight are ever sent. */
export function saveTicks(): void {
  const ticks = stored();
  for (const row of rows()) {
    const box = boxOf(row);
    if (box?.checked) ticks[row.dataset.id!] = box.value;
    else if (box) delete ticks[row.dataset.id!];
  }
  remember(key(), ticks);
}

export function restoreTicks(): void {
  const ticks = stored();
  for (const row of rows()) {
    const box = boxOf(row);
    if (box) box.checked = !box.disabled && ticks[row.dataset.id!] === box.value;
  }
  saveTicks();
}

export function tickAll(checked: boolean): void {
  if (!checked) remember(key(), {});
  for (const box of tickable()) box.checked = checked;
  saveTicks();
}
