import { showOnly } from "../grid/view.ts";
import { display } from "../model/display.ts";
import { type Case, FACT, newId } from "../model/document.ts";
import { parsed } from "../model/parsed.ts";
import { change, doc } from "../model/store.ts";
import { goTo } from "../navigation.ts";
import { base } from "../sync/autosave.ts";
import { problemsAt, report } from "../sync/report.ts";
import { Button, LinkButton } from "../widgets/buttons.tsx";
import { ProblemMessages, Select, Text } from "../widgets/fields.tsx";
import { FactInput, Structure } from "../widgets/Structure.tsx";
import { AddButton, expanded, Item } from "./Item.tsx";
import { panel, tryFacts } from "./trial.ts";

const HELD = [["true", "Held"], ["false", "Answered at once"], ["null", "Either"]];

function brief(feel: string): string {
  const { items, fields } = parsed(feel);
  const parts = (items ?? fields?.map(([, value]) => value))?.filter((part) => part !== "null").map(brief);
  return parts ? parts.join(items ? "; " : " ") || "none" : display(feel, "").text;
}

export function addCase(facts: Record<string, string>, result: string, held: boolean | null): void {
  const key = newId("key");
  const summary = Object.entries(facts).slice(0, 4).map(([name, text]) => `${name}: ${brief(text)}`).join(", ");
  const name = summary.slice(0, 100) || `Case ${doc.value.cases.length + 1}`;
  change((draft) => draft.cases.push({ key, name, facts, result, held }));
  expanded.value = key;
  panel.value = "cases";
}

export function Cases() {
  const { cases, decisions } = doc.value;
  const results = report.value.cases;
  return (
    <>
      <p class="muted">Test cases run after every change. One that fails stops the draft from being published.</p>
      {results.length > 0 && (
        <p id="cases-passed">
          <strong>{results.filter((r) => r.passed).length} of {results.length} pass.</strong>
        </p>
      )}
      <ul class="items">{cases.map((item, n) => <CaseItem key={item.key} item={item} index={n} />)}</ul>
      {decisions.map(({ id, name }) => {
        const missed = new Set(report.value.unreached[id]);
        const show = () => (goTo({ decision: id }), showOnly("that no test reaches", (rule) => missed.has(rule.id)));
        return missed.size > 0 && (
          <p key={id}>
            <LinkButton onClick={show}>
              ○ No case reaches {missed.size} {missed.size === 1 ? "rule" : "rules"} of {name}
            </LinkButton>
          </p>
        );
      })}
      <AddButton noun="test case" onClick={() => addCase({}, "null", null)} />
    </>
  );
}

function CaseItem({ item, index }: { item: Case; index: number }) {
  const saved = base.value.doc.cases.findIndex(({ key }) => key === item.key);
  const run = report.value.cases[saved];
  const problems = problemsAt((place) => place.case === saved);
  const set = (changes: Partial<Case>) =>
    change((draft) => Object.assign(draft.cases[index], changes), item.key + Object.keys(changes));
  function setFact(name: string, text: string) {
    const { [name]: _, ...others } = item.facts;
    set({ facts: text ? { ...item.facts, [name]: text } : others });
  }
  const { facts, needs, entry } = report.value;
  const needed = facts.filter(({ name }) => needs[entry]?.includes(name));
  // A fact that the model has lost stays in view, so that it can be cleared.
  const strays = Object.keys(item.facts).filter((name) => !needed.some((fact) => fact.name === name))
    .map((name) => ({ ...FACT, name, fields: [], paths: [] }));
  return (
    <Item
      id={item.key}
      noun="case"
      title={item.name}
      note={run && (run.passed || problems.length > 0) && (
        <span class={run.passed ? "badge good" : "badge bad"}>{run.passed ? "Passes" : "Fails"}</span>
      )}
      problems={problems}
      onRemove={() => change((draft) => draft.cases.splice(index, 1))}
      actions={<LinkButton onClick={() => tryFacts(item.facts)}>Show in “Try it”</LinkButton>}
    >
      <Text caption="Name" value={item.name} onChange={(name) => set({ name })} />
      <div class="fact-inputs">
        {[...needed, ...strays].map((fact) => (
          <FactInput
            key={fact.name}
            fact={fact}
            value={item.facts[fact.name] ?? ""}
            onChange={(text) => setFact(fact.name, text)}
          />
        ))}
        <Structure
          value={item.result}
          shape={report.value.result}
          label={(path) => `Expected ${path || "result"}`}
          onChange={(result) => set({ result })}
        />
      </div>
      <Select
        caption="Expected to be"
        value={`${item.held}`}
        options={HELD}
        onChange={(held) => set({ held: JSON.parse(held) })}
      />
      <ProblemMessages problems={problems} />
      {run && !run.passed && run.result !== null && (
        <Button onClick={() => set({ result: run.result!, held: item.held === null ? null : run.held })}>
          Expect what it gives now
        </Button>
      )}
    </Item>
  );
}
