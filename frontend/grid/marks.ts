/** What is marked on the open table: problems, the rules that fired, and those that no test case reaches. */

import { computed } from "@preact/signals";
import { ruleMarks } from "../analysis/findings.ts";
import type { Problem } from "../api.gen.ts";
import { decision } from "../model/store.ts";
import { trial } from "../panels/trial.ts";
import { problemsAt, report } from "../sync/report.ts";

const id = computed(() => decision.value?.id ?? "");
const here = computed(() => [...problemsAt((place) => place.decision === id.value), ...ruleMarks(id.value)]);
const byPlace = computed(() => Map.groupBy(here.value, ({ place }) => `${place.rule ?? ""}\n${place.column ?? ""}`));

export const byRule = computed(() => Map.groupBy(here.value, ({ place }) => place.rule));
export const fired = computed(() =>
  new Set(trial.value?.rules.filter((rule) => rule.decision === id.value).map((rule) => rule.id))
);
export const unreached = computed(() => new Set(report.value.unreached[id.value]));

/** The problems of a cell, or of a whole rule, a whole column or the decision itself. */
export function problemsOf(rule = "", column = ""): Problem[] {
  return byPlace.value.get(`${rule}\n${column}`) ?? [];
}

export function worstSeverity(problems: Problem[] = []): "error" | "warning" | "" {
  return problems.some(({ severity }) => severity === "error") ? "error" : problems.length ? "warning" : "";
}

/** For a tooltip, which cannot set a name as code. */
export const tooltip = (problems: Problem[]) =>
  problems.map(({ message, hint }) => `${message} ${hint}`.replace(/`([^`]+)`/g, "“$1”")).join("\n");
