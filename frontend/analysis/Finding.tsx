/** What can be done about a finding, and how a guarantee stands. */

import type { Place } from "../api.gen.ts";
import { blankRule, setRules } from "../grid/edits.ts";
import { tooltip, worstSeverity } from "../grid/marks.ts";
import { showAll } from "../grid/view.ts";
import { ANY } from "../model/document.ts";
import { table } from "../model/store.ts";
import { goTo, openDecision } from "../navigation.ts";
import { tryFacts } from "../panels/trial.ts";
import { page } from "../sync/server.ts";
import { Button } from "../widgets/buttons.tsx";
import { Pairs } from "../widgets/Pairs.tsx";
import { current, errorMessage, type Finding, findings, findingsAt } from "./findings.ts";

const VERDICTS = { proved: ["good", "Proved"], refuted: ["error", "Broken"], not_proved: ["error", "Not proved"] };

/** Adds it at the end, where it changes no other rule's place, and moves to its result. */
function addMissingRule({ place: { decision }, cells }: Finding): void {
  openDecision(decision!);
  showAll();
  const conditions = Object.entries(cells!).filter(([, text]) => text && text !== ANY);
  const rule = { ...blankRule(), cells: Object.fromEntries(conditions) };
  setRules([...table.value!.rules, rule]);
  goTo({ decision, rule: rule.id, column: table.value!.outputs[0]?.id });
}

function tryExample({ place, example, tried }: Finding): void {
  if (place.decision) goTo(place);
  tryFacts(example!, tried ?? "");
}

export function FindingActions({ finding }: { finding: Finding }) {
  const adds = finding.cells && !page.readonly;
  if (!finding.example && !adds) return null;
  return (
    <>
      {finding.shown && (
        <div class="example" role="group" aria-label="Example">
          <Pairs rows={finding.shown} />
        </div>
      )}
      <p class="row finding-actions">
        {finding.example && (
          <Button disabled={!current.value} onClick={() => tryExample(finding)}>Try the example</Button>
        )}
        {adds && (
          <Button disabled={!current.value} onClick={() => addMissingRule(finding)}>
            Add the missing rule
          </Button>
        )}
      </p>
    </>
  );
}

/** On a tab: the count of its problems, or else `mark`. */
export function ProblemBadge({ at, mark }: { at(place: Place): boolean; mark?: string }) {
  const found = findingsAt(at);
  if (!found.length) return null;
  return <span class={`badge ${worstSeverity(found)}`} title={tooltip(found.slice(0, 3))}>{mark ?? found.length}</span>;
}

export function AnalysisStatus() {
  const words = errorMessage.value
    ? `The analysis is not available. ${errorMessage.value}`
    : "Looking for gaps and overlaps…";
  return <p id="proving" class="muted" hidden={current.value} data-current={`${current.value}`}>{words}</p>;
}

export function VerdictBadge({ index }: { index: number }) {
  const verdict = current.value && findings.value.verdicts[index];
  const [style, words] = verdict ? VERDICTS[verdict] : ["", "Proving…"];
  return <span class={`badge ${style}`}>{words}</span>;
}
