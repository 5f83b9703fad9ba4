/** A column's settings. A condition on a fact edits that fact's type and allowed values, and may create the fact. */

import { useState } from "preact/hooks";
import { fields } from "../model/columns.ts";
import { literals, look } from "../model/display.ts";
import {
  type Doc,
  FACT,
  INPUT,
  type Input,
  isTable,
  newId,
  OUTPUT,
  type Output,
  type Table,
} from "../model/document.ts";
import { nameFrom } from "../model/headings.ts";
import { changeTypes } from "../model/retype.ts";
import { decision, doc, names, table } from "../model/store.ts";
import { rename } from "../sync/rename.ts";
import { page } from "../sync/server.ts";
import { Dialog } from "../widgets/Dialog.tsx";
import { Check, Faults, Field, Text, TypeSelect, Value } from "../widgets/fields.tsx";
import { useDrafting } from "../widgets/hooks.ts";
import { problemsOf } from "./marks.ts";
import { activeColumn, activeRow, reveal } from "./view.ts";

interface Props {
  id?: string;
  close(): void;
}

/** Replaces the column, or inserts it after the active one. */
function put(draft: Doc, list: "inputs" | "outputs", column: Input | Output): void {
  const all: { id: string }[] = (draft.decisions.find(({ id }) => id === decision.value!.id)!.logic as Table)[list];
  const at = all.findIndex(({ id }) => id === column.id);
  if (at >= 0) all[at] = column;
  else all.splice(all.findIndex(({ id }) => id === activeColumn.value.id) + 1 || all.length, 0, column);
}

function columnsThatTest(name?: string): number {
  const inputs = doc.value.decisions.flatMap(({ logic }) => isTable(logic) ? logic.inputs : []);
  return inputs.filter(({ expression }) => expression.trim() === name).length;
}

export function ConditionDialog({ id, close }: Props) {
  const existing = table.value!.inputs.find((input) => input.id === id);
  const known = [...doc.value.facts, ...fields(doc.value)];
  const source = (expression: string) => known.find(({ name }) => name === expression.trim());
  const [input, setInput] = useState<Input>(() => {
    if (!existing) return { ...INPUT, id: newId("column"), type: "string" };
    const { type = "", allowed = "" } = source(existing.expression) ?? {};
    return { ...existing, type: existing.type || type, allowed: existing.allowed || allowed };
  });
  const [opening] = useState(input);
  useDrafting(true);
  const set = (changes: Partial<Input>) => setInput({ ...input, ...changes });
  const text = input.expression.trim();
  const kept = text === existing?.expression.trim();
  const taken = [...names.value, ...known.map(({ name }) => name)];
  const callable = names.value.filter((name) => !source(name));
  const { name, isName } = kept
    ? { name: text, isName: false }
    : nameFrom(text, taken, [...page.functions, ...callable]);
  const isUnknown = isName && !taken.includes(name);
  const former = doc.value.facts.find(({ name }) => name === existing?.expression.trim());
  // A column that shares its fact is most likely a duplicate, about to be given a fact of its own.
  const [renames, setRenames] = useState(() => columnsThatTest(former?.name) === 1);
  const renamed = isUnknown && renames ? former : undefined;
  const isNew = isUnknown && !renamed;
  const [error, setError] = useState("");

  function onExpression(expression: string) {
    const { type, allowed } = source(expression) ??
      { ...input, allowed: source(name) && !renames ? "" : input.allowed };
    set({ expression, type, allowed });
  }
  async function onSubmit() {
    const group = newId("edit");
    const same = kept || renamed;
    try {
      if (renamed) await rename(name, renamed.id, undefined, group);
    } catch (failure) {
      return setError((failure as Error).message);
    }
    changeTypes((draft) => {
      if (isNew) draft.facts.push({ ...FACT, id: newId("fact"), name });
      const fact = draft.facts.find((fact) => fact.name === name);
      const shown = isNew ? FACT : same ? opening : source(name) ?? FACT;
      const column = { ...input, expression: name, type: existing?.type ?? "", allowed: existing?.allowed ?? "" };
      if (name !== text) column.label ||= text;
      for (const field of ["type", "allowed"] as const) {
        if (input[field] === shown[field] && same) continue;
        if (fact && input[field] !== shown[field]) fact[field] = input[field];
        column[field] = fact && field === "allowed" ? "" : input[field];
      }
      put(draft, "inputs", column);
    }, group);
    reveal(activeRow.value?.rule.id, input.id);
    close();
  }
  return (
    <Dialog
      title={existing ? "Condition column" : "New condition column"}
      action="Done"
      onCancel={close}
      {...{ onSubmit }}
    >
      <fieldset class="stack" disabled={page.readonly}>
        <Field label="What it tests">
          <input
            required
            list="subjects"
            placeholder="A fact, such as order total"
            value={input.expression}
            onInput={(event) => onExpression(event.currentTarget.value)}
          />
        </Field>
        <datalist id="subjects">{known.map(({ name }) => <option key={name} value={name} />)}</datalist>
        {isUnknown && former && (
          <Check label={`Rename the fact “${former.name}” and its uses`} value={renames} onChange={setRenames} />
        )}
        <p class="muted">
          {isUnknown
            ? `“${name}” ${renamed ? "is then the fact" : "becomes a new fact"}, which callers must send.`
            : "Name a fact, another decision or a new fact, or write a formula."}
        </p>
        {error && <p class="fault error" role="alert">{error}</p>}
        <Details part={input} set={set} />
        <Faults problems={problemsOf("", input.id)} />
      </fieldset>
    </Dialog>
  );
}

export function ResultDialog({ id, close }: Props) {
  const existing = table.value!.outputs.find((output) => output.id === id);
  const [output, setOutput] = useState<Output>(existing ?? { ...OUTPUT, id: newId("column"), type: "string" });
  const [error, setError] = useState("");
  useDrafting(true);
  const set = (changes: Partial<Output>) => setOutput({ ...output, ...changes });
  const ranked = ["PRIORITY", "OUTPUT ORDER"].includes(table.value!.hit_policy);

  async function onSubmit() {
    const name = output.name.trim();
    const group = newId("edit");
    try {
      if (existing && name !== existing.name) await rename(name, decision.value!.id, id, group);
    } catch (failure) {
      return setError((failure as Error).message);
    }
    changeTypes((draft) => put(draft, "outputs", { ...output, name }), group);
    reveal(activeRow.value?.rule.id, output.id);
    close();
  }
  return (
    <Dialog title={existing ? "Result column" : "New result column"} action="Done" onCancel={close} {...{ onSubmit }}>
      <fieldset class="stack" disabled={page.readonly}>
        <Field label="Name">
          <Text
            value={output.name}
            hint="Such as discount"
            onChange={(name) =>
              set({ name })}
          />
        </Field>
        {error && <p class="fault error" role="alert">{error}</p>}
        <Details part={output} set={set} />
        {ranked && (
          <Priorities
            output={output}
            onChange={(allowed) => set({ allowed })}
          />
        )}
        <Field label="When no rule matches">
          <Value
            type={output.type}
            value={output.default}
            hint="No result"
            onChange={(text) =>
              set({ default: text })}
          />
        </Field>
        <Faults problems={problemsOf("", output.id)} />
      </fieldset>
    </Dialog>
  );
}

function Details({ part, set }: { part: Input | Output; set(changes: Partial<Input & Output>): void }) {
  return (
    <>
      <Field label="Type">
        <TypeSelect value={part.type} onChange={(type) => set({ type })} />
      </Field>
      {part.type !== "boolean" && (
        <Field label="Allowed values">
          <Value many type={part.type} value={part.allowed} hint="Any" onChange={(allowed) => set({ allowed })} />
        </Field>
      )}
      <Field label="Heading, if not the name">
        <Text value={part.label} onChange={(label) => set({ label })} />
      </Field>
    </>
  );
}

/** The order of the allowed values is the order of priority. Without any, the results in the rules are offered. */
function Priorities({ output, onChange }: { output: Output; onChange(allowed: string): void }) {
  const used = [...new Set(table.value!.rules.flatMap(({ cells }) => literals(cells[output.id] ?? "")))];
  const order = literals(output.allowed);
  const raise = (n: number) => onChange(order.with(n, order[n - 1]).with(n - 1, order[n]).join(", "));
  return (
    <div class="field">
      <span>Priority is the order of the allowed values, highest first.</span>
      {!output.allowed && used.length > 0 && (
        <button type="button" onClick={() => onChange(used.join(", "))}>Rank the results that the rules give</button>
      )}
      <ol class="priorities">
        {order.map((value, n) => (
          <li key={value}>
            {look(value, output.type).text}
            {n > 0 && (
              <button
                type="button"
                class="link"
                aria-label={`Raise ${look(value).text}`}
                onClick={() => raise(n)}
              >
                ↑ Raise
              </button>
            )}
          </li>
        ))}
      </ol>
    </div>
  );
}
