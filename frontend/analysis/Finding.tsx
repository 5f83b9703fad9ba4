/** What can be done about a finding, and how a guarantee stands. */

import { changeTable } from "../grid/edits.ts";
import { showAll } from "../grid/view.ts";
import { ANY, newId } from "../model/document.ts";
import { table } from "../model/store.ts";
import { goTo, openDecision } from "../navigation.ts";
import { tryFacts } from "../panels/trial.ts";
import { page } from "../sync/server.ts";
import { Button } from "../widgets/buttons.tsx";
import { Pairs } from "../widgets/Pairs.tsx";
import { current, errorMessage, type Finding, findings } from "./findings.ts";

const VERDICTS = { proved: ["good", "Proved"], refuted: ["error", "Broken"], not_proved: ["error", "Not proved"] };

/** Adds it at the end, where it changes no other rule's place, and moves to its result. */
function addMissingRule({ place: { decision }, cells }: Finding): void {
  openDecision(decision!);
  showAll();
  const conditions = Object.entries(cells!).filter(([, text]) => text && text !== ANY);
  const rule = { id: newId("rule"), reason: "", cells: Object.fromEntries(conditions) };
  const rules = [...table.value!.rules, rule];
  changeTable((draft) => draft.rules = rules);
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
