import { goTo } from "../places.ts";
import { checked, report } from "../sync/report.ts";

const MOST = 200;

export function Problems() {
  const problems = report.value.problems.toSorted((a, b) => a.severity.localeCompare(b.severity));
  if (!problems.length) return <p class="muted">{checked.value ? "No problems were found." : "Checking…"}</p>;
  return (
    <>
      <p class="muted">A draft with problems is saved all the same. Errors stop it from being published.</p>
      <ul class="plain problems">
        {problems.slice(0, MOST).map(({ where, place, severity, message, hint }, n) => (
          <li key={n}>
            {where && <button type="button" class="link" onClick={() => goTo(place)}>{where}</button>}
            <p class={`fault ${severity}`}>{severity === "warning" && "Warning: "}{message} {hint}</p>
          </li>
        ))}
      </ul>
      {problems.length > MOST && <p class="muted">And {problems.length - MOST} more, all marked in the table.</p>}
    </>
  );
}
