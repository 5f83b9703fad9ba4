/** The page's address names the open decision and the active cell, so that a reload or a link comes back to them. */

import { computed, effect } from "@preact/signals";
import { cellAt, pointOf } from "../model/selection.ts";
import { decision, opened, selection, table } from "../model/store.ts";

// Browsers refuse to rewrite the address as often as a held arrow key would.
const PAUSE_MS = 120;

const query = computed(() => {
  const { rule, column } = table.value ? cellAt(selection.value.anchor, table.value) : { rule: "", column: "" };
  const parts = Object.entries({ decision: decision.value?.id, rule, column });
  return `?${new URLSearchParams(parts.filter(([, id]) => id) as string[][])}`;
});

/** Goes to where the address says, and keeps it true from then on. Tells whether it named a cell. */
export function followAddress(): boolean {
  const asked = new URLSearchParams(location.search);
  opened.value = asked.get("decision") ?? opened.value;
  const cell = { rule: asked.get("rule") ?? undefined, column: asked.get("column") ?? "" };
  const point = table.value && pointOf(cell, table.value);
  if (point) selection.value = { anchor: point, head: point };

  let [written, recently] = [query.value, false];
  function write() {
    recently = written !== query.peek();
    if (!recently) return;
    history.replaceState(null, "", written = query.peek());
    setTimeout(write, PAUSE_MS);
  }
  effect(() => void (query.value && !recently && write()));
  return Boolean(point);
}
