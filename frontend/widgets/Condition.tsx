/** A condition on the facts and the result: rows that an analyst can fill, or a formula where rows cannot say it. */

import { useState } from "preact/hooks";
import type { Problem } from "../api.gen.ts";
import { resolved, resultFields, type Subject } from "../model/columns.ts";
import { type Clause, clausesOf, conditionOf, DATE_OPERATORS, OPERATORS, withOperator } from "../model/conditions.ts";
import { ROWS } from "../model/parsed.ts";
import { isNumeric } from "../model/resolve.ts";
import { doc } from "../model/store.ts";
import { entry, report } from "../sync/report.ts";
import { Button, LinkButton } from "./buttons.tsx";
import { ProblemMessages, Select, Value } from "./fields.tsx";
import { TypedFormula } from "./Formula.tsx";

interface Props {
  label: string;
  value: string;
  subjects: Subject[];
  problems: Problem[];
  onChange(text: string): void;
}

export const HELD: Subject = { name: "held", type: "boolean", allowed: "" };

/** What a hold can test: the result, and the facts. */
export function outcomeSubjects(): Subject[] {
  const results = entry.value ? resultFields(entry.value, "result") : [{ name: "result", type: "", allowed: "" }];
  const fields = report.value.facts.flatMap((fact) =>
    fact.fields.map((f) => ({ ...f, name: `${fact.name}.${f.name}` }))
  );
  return [...results, ...doc.value.facts, ...fields].map(({ name, type, allowed }) =>
    resolved({ name, type, allowed }, doc.value)
  );
}

export const blankCondition = () => conditionOf([blankClause(outcomeSubjects()[0])]);

function blankClause(subject: Subject): Clause {
  const operator = isNumeric(subject.type) ? ">" : "=";
  return { subject, operator, value: subject.type === "boolean" ? "true" : "" };
}

export function Condition({ label, value, subjects, problems, onChange }: Props) {
  const [wantsFormula, setWantsFormula] = useState(false);
  const clauses = clausesOf(value, subjects);
  const pending = value.startsWith(ROWS);
  const asRows = clauses && (pending || !wantsFormula);
  const set = (changed: Clause[]) => onChange(conditionOf(changed));
  const unfilled = asRows && clauses.some((clause) => !clause.value);
  return (
    <fieldset class="condition">
      <legend>{label}</legend>
      {asRows && !clauses.length && <p class="muted">Always.</p>}
      {asRows
        ? clauses.map((clause, n) => (
          <ClauseRow
            key={n}
            {...{ clause, subjects }}
            onChange={(changed) => set(changed ? clauses.with(n, changed) : clauses.toSpliced(n, 1))}
          />
        ))
        : (
          <TypedFormula
            {...{ label, value }}
            names={subjects.map(({ name }) => name)}
            span={problems[0]?.place.span}
            onInput={(text) => (setWantsFormula(true), onChange(text))}
          />
        )}
      <div class="row">
        {asRows && (
          <LinkButton onClick={() => set([...clauses, blankClause(subjects[0])])}>
            {clauses.length ? "+ And" : "+ Condition"}
          </LinkButton>
        )}
        {clauses && (
          <LinkButton class="push" onClick={() => setWantsFormula(!wantsFormula)}>
            {asRows ? "Write a formula" : "Use the form"}
          </LinkButton>
        )}
      </div>
      {unfilled ? <p class="fault error">Fill in the value.</p> : <ProblemMessages problems={problems} />}
    </fieldset>
  );
}

function ClauseRow(
  { clause, subjects, onChange }: { clause: Clause; subjects: Subject[]; onChange(clause?: Clause): void },
) {
  const { subject, operator, value } = clause;
  const ordered = !["string", "boolean"].includes(subject.type);
  const operators = Object.entries(/^(date|time)/.test(subject.type) ? DATE_OPERATORS : OPERATORS)
    .filter(([sign]) => ordered || !/[<>]/.test(sign));
  return (
    <div class="clause">
      <Select
        label="What to test"
        value={subject.name}
        options={subjects.map(({ name }) => [name, name.replace(/^result\./, "result: ")])}
        onChange={(name) => onChange(blankClause(subjects.find((other) => other.name === name)!))}
      />
      <Select label="Test" value={operator} options={operators} onChange={(to) => onChange(withOperator(clause, to))} />
      <Value
        label="Value"
        {...{ value, type: subject.type, allowed: subject.allowed, many: operator === "in" }}
        onChange={(value) => onChange({ ...clause, value })}
      />
      <Button class="remove" aria-label="Remove this condition" onClick={() => onChange()}>×</Button>
    </div>
  );
}
