/** What the server says about the saved draft: its problems, its facts, its links and its test cases. */

import { computed, effect, signal } from "@preact/signals";
import { doc } from "../model/store.ts";
import type { Field, Shape } from "../model/structures.ts";
import { base } from "./saving.ts";
import { call } from "./server.ts";

export interface Place {
  decision?: string;
  rule?: string;
  column?: string;
  fact?: string;
  hold?: number;
  guarantee?: number;
  case?: number;
  field?: string;
  span?: [number, number];
}

export interface Problem {
  code: string;
  message: string;
  hint: string;
  severity: "error" | "warning";
  place: Place;
  where: string;
}

export interface Parameter extends Field {
  optional: boolean;
  default: string;
  description: string;
  /** Its fields at any depth. `unless` says when one that is required may be left out all the same. */
  paths: { path: string; optional: boolean; unless: string }[];
}

export interface Report {
  revision: number;
  problems: Problem[];
  entry: string;
  /** The facts as callers see them, with the model's own types resolved. */
  facts: Parameter[];
  result: Shape;
  /** By decision id: the names of the facts that it needs in all, and of the facts and decisions it uses itself. */
  needs: Record<string, string[]>;
  uses: Record<string, string[]>;
  cases: { passed: boolean; result: string | null; held: boolean }[];
  /** By decision id, the ids of the rules that no test case reaches. */
  unreached: Record<string, string[]>;
}

const RETRY_MS = 3000;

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

export function startChecking(): void {
  let busy = false;
  effect(() => {
    if (!checked.value && !busy) refresh();
  });

  async function refresh() {
    busy = true;
    while (!checked.peek()) {
      try {
        report.value = await call<Report>("report");
      } catch {
        // The saving loop meets the same failure, and tells the user.
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
      }
    }
    busy = false;
  }
}
