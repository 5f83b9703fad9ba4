/** What the server says about the saved draft: its problems, its facts, its links and its test cases. */

import { computed, signal } from "@preact/signals";
import type { Place, Problem, Report } from "../api.gen.ts";
import { doc } from "../model/store.ts";
import { base } from "./autosave.ts";
import { fetchWhile } from "./fetchWhile.ts";
import { parseAll } from "./parseQueue.ts";
import { call } from "./server.ts";

export const report = signal<Report>({
  revision: -1,
  problems: [],
  entry: "",
  facts: [],
  result: { type: "", allowed: "", fields: [] },
  needs: {},
  uses: {},
  cases: [],
  unreached: {},
});
export const checked = computed(() => report.value.revision >= base.value.revision);
export const entry = computed(() => doc.value.decisions.find(({ id }) => id === report.value.entry));

export function problemsAt(matches: (place: Place) => unknown): Problem[] {
  return report.value.problems.filter(({ place }) => matches(place));
}

// The saving loop meets any failure too, and tells the user.
fetchWhile(() => !checked.value, async () => {
  const reply = await call<Report>("report");
  await parseAll(reply);
  report.value = reply;
});
