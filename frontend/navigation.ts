/** Moving about the model. */

import { batch, signal } from "@preact/signals";
import type { Place } from "./api.gen.ts";
import { showsZone } from "./decisions/TimeZone.tsx";
import { focusGrid, reveal } from "./grid/view.ts";
import { decision, doc, FIRST_CELL, opened, selection } from "./model/store.ts";
import { expanded } from "./panels/Item.tsx";
import { type Panel, panel } from "./panels/trial.ts";

export const showsDiagram = signal(false);

export function openDecision(id: string): void {
  batch(() => {
    if (id !== decision.value?.id) selection.value = FIRST_CELL;
    opened.value = id;
    showsDiagram.value = false;
  });
}

export function goTo(place: Place): void {
  const { holds, guarantees, cases } = doc.value;
  const entries: [Panel, string | undefined][] = [
    ["holds", holds[place.hold ?? -1]?.key],
    ["guarantees", guarantees[place.guarantee ?? -1]?.key],
    ["cases", cases[place.case ?? -1]?.key],
    ["facts", place.fact],
  ];
  const found = entries.find(([, id]) => id);
  if (found) {
    [panel.value, expanded.value] = [found[0], found[1]!];
  } else if (place.field === "zone") {
    showsZone.value = true;
  } else if (place.decision) {
    openDecision(place.decision);
    reveal(place.rule, place.column);
    requestAnimationFrame(focusGrid);
  }
}
