import { Fragment } from "preact";
import { doc } from "../model/store.ts";
import { goTo } from "../places.ts";
import { report } from "../sync/report.ts";
import { page } from "../sync/server.ts";
import { coded, Field, Select } from "../widgets/fields.tsx";
import { FactInput } from "../widgets/Structure.tsx";
import { addCase } from "./Cases.tsx";
import * as state from "./trial.ts";

const MOST_RULES = 50;

export function TryIt() {
  const { decisions } = doc.value;
  const trial = state.trial.value;
  return (
    <form class="stack" data-own-undo="" onSubmit={(event) => (event.preventDefault(), state.saveAndTry())}>
      {decisions.length > 1 && (
        <Field label="Decision">
          <Select
            value={state.target.value}
            options={decisions.map(({ id, name }) => [id, name])}
            onChange={(id) => state.chosen.value = id}
          />
        </Field>
      )}
      <div class="fact-inputs">
        {state.parameters.value.map((fact) => (
          <Fragment key={fact.name}>
            <FactInput
              fact={fact}
              value={state.given.value[fact.name] ?? ""}
              onChange={(text) => state.given.value = { ...state.given.value, [fact.name]: text }}
            />
            {trial?.faults[fact.name] && <p class="fault error">{coded(trial.faults[fact.name])}</p>}
          </Fragment>
        ))}
      </div>
      <div class="actions">
        <button type="submit" class="primary">Try it</button>
        {trial && <button type="button" onClick={state.forget}>Clear</button>}
      </div>
      <div id="trial" class="stack" aria-live="polite" aria-busy={state.trying.value}>
        {state.trouble.value && <p class="notice bad">{state.trouble.value}</p>}
        {!trial && <p class="muted">Fill in the facts to see what the draft decides. Nothing is recorded.</p>}
        {trial && !Object.keys(trial.faults).length && <Outcome trial={trial} />}
      </div>
    </form>
  );
}

function Outcome({ trial }: { trial: state.Trial }) {
  if (trial.errors.length) {
    return <>{trial.errors.map((error) => <p key={error} class="notice bad">{coded(error)}</p>)}</>;
  }
  const { decisions } = doc.value;
  const answers = state.target.value === report.value.entry;
  const title = (id: string) => decisions.length > 1 ? `${decisions.find((d) => d.id === id)?.name}, rule` : "Rule";
  return (
    <>
      <dl class="pairs outcome">
        {trial.shown.map(([name, value], n) => (
          <Fragment key={n}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
      </dl>
      {trial.holds.length > 0
        ? (
          <p class="notice warn">
            <strong>Held for approval.</strong> {trial.holds.join(" ")}
          </p>
        )
        : answers && (
          <p>
            <span class="badge good">Answered at once</span>
          </p>
        )}
      <ul class="plain">
        {trial.rules.slice(0, MOST_RULES).map(({ decision, id, number, reason }) => (
          <li key={`${decision} ${id}`}>
            <button type="button" class="link" onClick={() => goTo({ decision, rule: id })}>
              ▶ {title(decision)} {number}
            </button>{" "}
            {reason}
          </li>
        ))}
        {trial.rules.length > MOST_RULES && <li class="muted">And {trial.rules.length - MOST_RULES} more.</li>}
      </ul>
      {answers && !page.readonly && (
        <button
          type="button"
          onClick={() => addCase(trial.facts, trial.result, trial.holds.length > 0)}
        >
          Keep as a test case
        </button>
      )}
    </>
  );
}
