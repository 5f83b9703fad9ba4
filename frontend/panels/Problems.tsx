import { AnalysisStatus, FindingActions } from "../analysis/Finding.tsx";
import { current, type Finding, findings, findingsAt } from "../analysis/findings.ts";
import { goTo } from "../navigation.ts";
import { checked } from "../sync/report.ts";
import { LinkButton } from "../widgets/buttons.tsx";
import { withCodeSpans } from "../widgets/fields.tsx";

const MOST = 200;

export function Problems() {
  const problems = findingsAt(() => true).toSorted((a, b) => a.severity.localeCompare(b.severity));
  const listed = [...problems, ...findings.value.problems.filter(({ advice }) => advice)];
  const clean = !problems.length && checked.value && current.value;
  return (
    <>
      {clean && <p class="muted">No problems were found.</p>}
      {problems.length > 0 && (
        <p class="muted">A draft with problems is saved all the same. Errors stop it from being published.</p>
      )}
      <ul class="plain problems">
        {listed.slice(0, MOST).map((problem, n) => <Entry key={n} problem={problem} />)}
      </ul>
      {listed.length > MOST && <p class="muted">And {listed.length - MOST} more, all marked in the table.</p>}
      <AnalysisStatus />
    </>
  );
}

function Entry({ problem }: { problem: Finding }) {
  const { where, place, severity, message, hint, advice } = problem;
  const label = advice ? "Hint: " : severity === "warning" && "Warning: ";
  return (
    <li>
      {where && <LinkButton onClick={() => goTo(place)}>{where}</LinkButton>}
      <p class={advice ? "muted" : `fault ${severity}`}>{label}{withCodeSpans(`${message} ${hint}`)}</p>
      <FindingActions finding={problem} />
    </li>
  );
}
