/** A reload, or the Back button, returns to the open decision and the active cell. */

import { computed, effect } from "@preact/signals";
import { type Cell, cellAt, pointOf } from "../model/selection.ts";
import { decision, opened, selection, table } from "../model/store.ts";
import { recall, remember } from "../session.ts";
import { page } from "./server.ts";

const key = `cell/${page.backup}`;

/** Goes back to where the user was, and notes where she goes from then on. Tells whether it found her cell. */
export function keepPosition(): boolean {
  opened.value = new URLSearchParams(location.search).get("decision") ?? opened.value;
  const open = computed(() => decision.value?.id);
  let named = open.value;
  effect(() => {
    if (!open.value || open.value === named) return;
    history.replaceState(null, "", `?${new URLSearchParams({ decision: named = open.value })}`);
  });

  addEventListener("pagehide", () => {
    const cell = table.value && cellAt(selection.value.anchor, table.value);
    remember(key, { decision: open.value, ...cell });
  });
  const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const left = arrival?.type !== "navigate" && recall<Cell & { decision: string }>(key);
  const point = table.value && left && left.decision === open.value && pointOf(left, table.value);
  if (point) selection.value = { anchor: point, head: point };
  return Boolean(point);
}
