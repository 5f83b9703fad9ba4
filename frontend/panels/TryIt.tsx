import { Fragment } from "preact";
import type { Trial, TrialRule } from "../api.gen.ts";
import { doc } from "../model/store.ts";
import { goTo } from "../navigation.ts";
import { report } from "../sync/report.ts";
import { page } from "../sync/server.ts";
import { Button, LinkButton } from "../widgets/buttons.tsx";
import { Select, withCodeSpans } from "../widgets/fields.tsx";
import { Pairs } from "../widgets/Pairs.tsx";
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
        <Select
          caption="Decision"
          value={state.target.value}
          options={decisions.map(({ id, name }) => [id, name])}
          onChange={(id) => state.chosen.value = id}
        />
      )}
      <div class="fact-inputs">
        {state.parameters.value.map((fact) => (
          <Fragment key={fact.name}>
            <FactInput
              fact={fact}
              value={state.given.value[fact.name] ?? ""}
              onChange={(text) => state.given.value = { ...state.given.value, [fact.name]: text }}
            />
            {trial?.faults[fact.name] && <p class="fault error">{withCodeSpans(trial.faults[fact.name])}</p>}
          </Fragment>
        ))}
      </div>
      <div class="actions">
        <button type="submit" class="primary">Try it</button>
        {trial && <Button onClick={state.forget}>Clear</Button>}
      </div>
      <div id="trial" class="stack" aria-live="polite" aria-busy={state.trying.value}>
        {state.errorMessage.value && <p class="notice bad">{state.errorMessage.value}</p>}
        {!trial && <p class="muted">Fill in the facts to see what the draft decides. Nothing is recorded.</p>}
        {trial && !Object.keys(trial.faults).length && <Outcome trial={trial} />}
      </div>
    </form>
  );
}

function Outcome({ trial }: { trial: Trial }) {
  if (trial.errors.length) {
    return (
      <>
        {trial.errors.map((error) => <p key={error} class="notice bad">{withCodeSpans(error)}</p>)}
        {trial.items.length > 0 && <Rules trial={trial} />}
      </>
    );
  }
  const answers = state.target.value === report.value.entry;
  return (
    <>
      <Pairs class="outcome" rows={trial.shown} />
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
      <Rules trial={trial} />
      {answers && !page.readonly && (
        <Button onClick={() => addCase(trial.facts, trial.result, trial.holds.length > 0)}>Keep as a test case</Button>
      )}
    </>
  );
}

function Rules({ trial }: { trial: Trial }) {
  const others = trial.rules.filter(({ items }) => !items.length || !trial.items.length);
  const fired = (ids: [string, string][]) =>
    ids.slice(0, MOST_RULES).flatMap(([decision, id]) =>
      trial.rules.find((rule) => rule.decision === decision && rule.id === id) ?? []
    );
  return (
    <ul class="plain">
      {trial.items.map(({ title, result, rules }, n) => (
        <li key={n}>
          <span class="muted">{title}:</span> <strong>{result}</strong>
          {fired(rules).map((rule) => (
            <div key={rule.id}>
              <Rule {...rule} />
            </div>
          ))}
          {!rules.length && <div>No rule fired.</div>}
        </li>
      ))}
      {trial.more_items && <li class="muted">And more items.</li>}
      {others.slice(0, MOST_RULES).map((rule, n) => (
        <li key={n}>
          <Rule {...rule} />
        </li>
      ))}
      {others.length > MOST_RULES && <li class="muted">And {others.length - MOST_RULES} more.</li>}
    </ul>
  );
}

function Rule({ decision, id, number, reason }: TrialRule) {
  const { decisions } = doc.value;
  const name = decisions.length > 1 && decisions.find((one) => one.id === decision)?.name;
  return (
    <>
      <LinkButton onClick={() => goTo({ decision, rule: id })}>▶ {name ? `${name}, rule` : "Rule"} {number}</LinkButton>
      {" "}
      {reason}
    </>
  );
}
