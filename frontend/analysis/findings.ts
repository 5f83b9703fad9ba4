/** What the analysis says about the saved draft. It has a request of its own, so typing and saving never wait for it. */

import { computed, signal } from "@preact/signals";
import type * as api from "../api.gen.ts";
import type { Findings, Place, Problem } from "../api.gen.ts";
import { base, unsaved } from "../sync/autosave.ts";
import { fetchWhile } from "../sync/fetchWhile.ts";
import { problemsAt } from "../sync/report.ts";
import { call } from "../sync/server.ts";

/** Lists hold plain problems too. */
export type Finding = Problem & Partial<api.Finding>;

const PAUSE_MS = 300;

export const findings = signal<Findings>({ revision: -1, problems: [], verdicts: [] });
const behind = computed(() => findings.value.revision < base.value.revision);
/** Whether the findings are about just what is on the screen. */
export const current = computed(() => !behind.value && !unsaved.value);
const refresh = async () => findings.value = await call<Findings>("findings");
export const errorMessage = fetchWhile(() => behind.value && !unsaved.value, refresh, PAUSE_MS);

/** The problems and findings of a place. Advice is only listed, and counts for nothing. */
export function findingsAt(matches: (place: Place) => unknown): Finding[] {
  return [...problemsAt(matches), ...findings.value.problems.filter(({ place, advice }) => !advice && matches(place))];
}

/** One entry for each rule of a finding, as the grid marks them. Advice marks nothing. */
export function ruleMarks(decision: string): Problem[] {
  const found = findings.value.problems.filter(({ place, advice }) => !advice && place.decision === decision);
  return found.flatMap((finding) =>
    [...finding.rules ?? [], ...finding.related ?? []].map((rule) => {
      const column = finding.rules?.includes(rule) ? finding.place.column : undefined;
      return { ...finding, place: { decision, rule, column } };
    })
  );
}
