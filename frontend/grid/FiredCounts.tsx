/** How often each rule fired in recent calls, shown beside its number on request. */

import { computed, signal } from "@preact/signals";
import type { Fired } from "../api.gen.ts";
import { decision, notice } from "../model/store.ts";
import { call } from "../sync/server.ts";
import { ToolButton } from "../widgets/buttons.tsx";

const counts = signal<Fired | undefined>(undefined);
const short = new Intl.NumberFormat("en", { notation: "compact" });

/** By rule id, for the open table. Undefined while the counts are off. */
export const timesFired = computed(() =>
  counts.value && new Map(Object.entries(counts.value.rules[decision.value?.id ?? ""] ?? {}))
);

export const countLabel = (id: string) => `${short.format(timesFired.value?.get(id) ?? 0)}×`;

export function countWords(id: string): string {
  if (!counts.value) return "";
  const { calls, since } = counts.value;
  const from = new Date(since).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const times = timesFired.value!.get(id) ?? 0;
  return `Fired in ${times.toLocaleString()} of ${calls.toLocaleString()} calls since ${from}`;
}

async function toggle(): Promise<void> {
  try {
    counts.value = counts.value ? undefined : await call<Fired>("fired");
  } catch (failure) {
    notice.value = (failure as Error).message;
  }
}

export function CountsToggle() {
  return <ToolButton aria-pressed={!!counts.value} onClick={toggle}>Times fired</ToolButton>;
}
