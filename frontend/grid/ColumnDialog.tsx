/** A column's settings. A condition on a fact edits that fact's type, unit and allowed values, and may create the fact. */

import { useState } from "preact/hooks";
import type { Heading } from "../api.gen.ts";
import { columnsThatTest, subjectsOf } from "../model/columns.ts";
import { tableOf } from "../model/createStore.ts";
import { display } from "../model/display.ts";
import type { Doc, Input, Measure, Output, Table } from "../model/document.ts";
import { FACT, INPUT, MEASURE, newId, OUTPUT } from "../model/document.ts";
import { isBareWords, verbatim, vocabularyOf } from "../model/headings.ts";
import { addField, itemStructure } from "../model/lists.ts";
import { withUnit } from "../model/measures.ts";
import { constantsOf, isMissing, listOf, typed } from "../model/parsed.ts";
import { isNumeric, measureOf, resolvePath } from "../model/resolve.ts";
import { changeTypes } from "../model/retype.ts";
import { decision, doc, table } from "../model/store.ts";
import { rename } from "../sync/rename.ts";
import { Button, LinkButton } from "../widgets/buttons.tsx";
import { Dialog } from "../widgets/Dialog.tsx";
import { Check, ProblemMessages, Text, TypeSelect, Value } from "../widgets/fields.tsx";
import { useHeading } from "../widgets/hooks.ts";
import { Limits } from "../widgets/MeasureFields.tsx";
import { problemsOf } from "./marks.ts";
import { activeColumn, activeRow, reveal } from "./view.ts";

interface Props {
  id?: string;
  close(): void;
}

/** What a column shares with the fact that it tests. */
interface Settings extends Measure {
  type: string;
  allowed: string;
}

const NEW: Settings = { ...MEASURE, type: "string", allowed: "" };

const openTable = (draft: Doc) => tableOf(draft, decision.value!.id)!;

/** Replaces the column, or inserts it after the active one. */
function put(draft: Doc, list: "inputs" | "outputs", column: Input | Output): void {
  const all: { id: string }[] = openTable(draft)[list];
  const at = all.findIndex(({ id }) => id === column.id);
  if (at >= 0) all[at] = column;
  else all.splice(all.findIndex(({ id }) => id === activeColumn.value.id) + 1 || all.length, 0, column);
}

const ofType = (type: string) => isNumeric(type) ? { type } : { ...MEASURE, type };

/** A heading with a unit is over numbers. The numbers that a column already holds are not percentage points. */
function inUnit<T extends Settings>(settings: T, unit: string, isNew: boolean): T {
  if (!unit || (!isNew && (unit === "%" || !(isNumeric(settings.type) || !settings.type)))) return settings;
  return { ...settings, ...withUnit(settings, unit), type: isNumeric(settings.type) ? settings.type : "number" };
}

export function ConditionDialog({ id, close }: Props) {
  const existing = table.value!.inputs.find((input) => input.id === id);
  const subjects = subjectsOf(doc.value, table.value);
  const [typedHeading, setHeading] = useState(existing?.expression ?? "");
  const text = typedHeading.trim();
  const kept = text === existing?.expression.trim();
  const vocabulary = vocabularyOf(doc.value, table.value!);
  const [heading, readHeading] = useHeading(kept ? "" : text, vocabulary);
  const former = factOrField(existing?.expression.trim(), doc.value, table.value!);
  const variable = table.value!.each?.variable;
  // A column that shares its fact is most likely a duplicate, about to be given a fact of its own.
  const [renames, setRenames] = useState(() => columnsThatTest(former?.name, doc.value).length === 1);
  const [wantsField, setWantsField] = useState(true);
  // What was set for one fact must not go to another that the heading then turns out to name.
  const [edits, setEdits] = useState<Record<string, Partial<Settings>>>({});
  const [label, setLabel] = useState<string | undefined>(undefined);

  /** What Done would do, if the heading is read so. */
  function planFor(read: Heading) {
    const stored = verbatim(text, vocabulary);
    const isName = stored.name === text && (stored.kind === "known" || isBareWords(text));
    const kind = !kept ? read.kind : isName ? stored.kind : "formula";
    const name = kept || kind === "formula" ? text : read.name;
    const renamed = kind === "new" && renames ? former : undefined;
    const isNew = kind === "new" && !renamed;
    const offersField = isNew && Boolean(itemStructure(table.value, doc.value));
    const isField = renamed ? renamed.isField : offersField && wantsField;
    const same = existing && (renamed || name === existing.expression.trim());
    const source = subjects.find((subject) => subject.name === (renamed?.name ?? name));
    const own = same ? existing : INPUT;
    const current: Settings = source || same
      ? {
        ...measureOf(resolvePath(source?.name ?? "", doc.value, table.value), doc.value),
        type: own.type || source?.type || "",
        allowed: own.allowed || source?.allowed || "",
      }
      : { ...NEW, type: existing?.type || former?.type || (kind === "formula" ? "" : NEW.type) };
    const subject = source?.name ?? "";
    const settings = { ...kind === "new" ? inUnit(current, read.unit, isNew) : current, ...edits[subject] };
    const title = label ?? (kept ? existing.label : name === text && !isField ? "" : text);
    return { kind, name, renamed, isNew, offersField, isField, same, subject, own, current, settings, title };
  }
  const { kind, name, renamed, isNew, offersField, isField, subject, settings, title } = planFor(heading);
  const set = (changes: Partial<Settings>) => setEdits({ ...edits, [subject]: { ...edits[subject], ...changes } });

  async function onSubmit() {
    const group = newId("edit");
    const read = await readHeading();
    const { kind, name, renamed, isNew, isField, same, own, current, settings, title } = planFor(read);
    if (kind === "known" && read.unit && current.unit && read.unit !== current.unit) {
      throw new Error(`\`${name}\` is in ${current.unit}. For a fact in ${read.unit}, use another name.`);
    }
    if (renamed) await rename(name, renamed.id, undefined, group);
    const expression = kind === "formula" && !kept ? typed(name) : isField ? `${variable}.${name}` : name;
    const column = { ...INPUT, id: newId("column"), ...existing, ...own, expression, label: title };
    changeTypes((draft) => {
      if (isNew && isField) addField(itemStructure(openTable(draft), draft)!, name);
      else if (isNew) draft.facts.push({ ...FACT, id: newId("fact"), name });
      if (!same) column.type = settings.type;
      put(draft, "inputs", column);
      applySettings(draft, column.id, settings, isNew ? FACT : current);
    }, group);
    reveal(activeRow.value?.rule.id, column.id);
  }
  return (
    <Dialog title={existing ? "Condition column" : "New condition column"} edits {...{ onSubmit, close }}>
      <Text
        caption="What it tests"
        required
        list="subjects"
        hint="A fact, such as order total"
        value={typedHeading}
        onChange={setHeading}
      />
      <datalist id="subjects">{subjects.map(({ name }) => <option key={name} value={name} />)}</datalist>
      {kind === "new" && former && (
        <Check
          label={`Rename the ${former.isField ? "field" : "fact"} “${former.name}” and its uses`}
          value={renames}
          onChange={setRenames}
        />
      )}
      {offersField && <Check label={`Each ${variable} has its own`} value={wantsField} onChange={setWantsField} />}
      <p class="muted">
        {isField
          ? `Callers must send “${name}” for each ${variable}.`
          : kind === "new"
          ? `“${name}” ${renamed ? "is then the fact" : "becomes a new fact"}, which callers must send.`
          : kind === "known" && !kept
          ? `It tests “${name}”, which is there already.`
          : "Name a fact, another decision or a new fact, or write = and a formula."}
      </p>
      <TypeSelect caption="Type" value={settings.type} onChange={(type) => set(ofType(type))} />
      <Limits sent value={settings} measured={isNew || !!sentPart(subject, doc.value, table.value!)} onChange={set} />
      <Text caption="Heading, if not the name" value={title} onChange={setLabel} />
      <ProblemMessages problems={existing ? problemsOf("", existing.id) : []} />
    </Dialog>
  );
}

/** What an expression names, if that is a fact, or a field of the item that the table runs for. */
function factOrField(expression: string | undefined, doc: Doc, table: Table) {
  const fields = itemStructure(table, doc)?.fields ?? [];
  return [
    ...fields.map(({ id, name, type }) => ({ id, type, name: `${table.each!.variable}.${name}`, isField: true })),
    ...doc.facts.map(({ id, name, type }) => ({ id, type, name, isField: false })),
  ].find(({ name }) => name === expression);
}

/** The fact, or the field of one, that a column tests. */
function sentPart(expression: string, doc: Doc, table: Table): Partial<Settings> | undefined {
  const isResult = doc.decisions.some(({ name }) => `${expression}.`.startsWith(`${name}.`));
  return isResult || expression === table.each?.variable ? undefined : resolvePath(expression, doc, table);
}

/** Writes only the settings that differ from those `before`: to the column's fact if it has one, and else to itself. */
function applySettings(draft: Doc, id: string, settings: Settings, before: Settings): void {
  const column = openTable(draft).inputs.find((input) => input.id === id)!;
  const name = column.expression.trim();
  const part = sentPart(name, draft, openTable(draft));
  for (const field of ["type", "allowed", "unit", "decimals"] as const) {
    if (settings[field] !== before[field] && part) Object.assign(part, { [field]: settings[field] });
  }
  for (const one of part ? columnsThatTest(name, draft) : [column]) {
    if (settings.type !== before.type && (one.type || one.id === id)) one.type = settings.type;
    if (settings.allowed !== before.allowed) one.allowed = part ? "" : settings.allowed;
  }
}

export function ResultDialog({ id, close }: Props) {
  const existing = table.value!.outputs.find((output) => output.id === id);
  const [typedHeading, setHeading] = useState(existing?.name ?? "");
  const [edits, setEdits] = useState<Partial<Output>>({});
  const [fresh] = useState(() => ({ ...OUTPUT, ...NEW, id: newId("column") }));
  const text = typedHeading.trim();
  const kept = text === existing?.name;
  const [heading, readHeading] = useHeading(kept ? "" : text);
  const outputIn = ({ name, unit }: Heading): Output => ({
    ...inUnit(existing ?? fresh, unit, !existing || !table.value!.rules.length),
    ...kept ? {} : { name, label: name === text ? "" : text },
    ...edits,
  });
  const output = outputIn(heading);
  const set = (changes: Partial<Output>) => setEdits({ ...edits, ...changes });
  const ranked = ["PRIORITY", "OUTPUT ORDER"].includes(table.value!.hit_policy);

  async function onSubmit() {
    const group = newId("edit");
    const settled = outputIn(await readHeading());
    if (existing && settled.name !== existing.name) await rename(settled.name, decision.value!.id, id, group);
    changeTypes((draft) => put(draft, "outputs", settled), group);
    reveal(activeRow.value?.rule.id, output.id);
  }
  return (
    <Dialog title={existing ? "Result column" : "New result column"} edits {...{ onSubmit, close }}>
      <Text caption="Name" value={typedHeading} hint="Such as discount, or Fee (€)" onChange={setHeading} />
      {output.name && output.name !== text && <p class="muted">Callers get it as “{output.name}”.</p>}
      <TypeSelect caption="Type" value={output.type} onChange={(type) => set(ofType(type))} />
      <Limits value={output} onChange={set} />
      <Text caption="Heading, if not the name" value={output.label} onChange={(label) => set({ label })} />
      {ranked && <Priorities output={output} onChange={(allowed) => set({ allowed })} />}
      <Value
        caption="When no rule matches"
        type={output.type}
        value={output.default}
        hint="No result"
        onChange={(text) => set({ default: text })}
      />
      <ProblemMessages problems={problemsOf("", output.id)} />
    </Dialog>
  );
}

/** The order of the allowed values is the order of priority. Without any, the results in the rules are offered. */
function Priorities({ output, onChange }: { output: Output; onChange(allowed: string): void }) {
  const results = table.value!.rules.flatMap(({ cells }) => cells[output.id] ?? []);
  const used = [...new Map(results.flatMap(constantsOf).map((one) => [one.feel, one])).values()];
  const order = constantsOf(output.allowed);
  const raise = (n: number) => onChange(listOf(order.with(n, order[n - 1]).with(n - 1, order[n])));
  return (
    <div class="field">
      <span>Priority is the order of the allowed values, highest first.</span>
      {!output.allowed && used.length > 0 && !results.some(isMissing) && (
        <Button onClick={() => onChange(listOf(used))}>Rank the results that the rules give</Button>
      )}
      <ol class="priorities">
        {order.map(({ feel: value }, n) => (
          <li key={value}>
            {display(value, output.type).text}
            {n > 0 && (
              <LinkButton aria-label={`Raise ${display(value).text}`} onClick={() => raise(n)}>↑ Raise</LinkButton>
            )}
          </li>
        ))}
      </ol>
    </div>
  );
}
