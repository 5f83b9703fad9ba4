/** Adding, linking and removing decisions. */

import { resultFields } from "../model/columns.ts";
import { DECISION, type Decision, INPUT, isTable, type Logic, newId, OUTPUT, type Table } from "../model/document.ts";
import { withUnit } from "../model/measures.ts";
import { change, changeDecision, doc, notice } from "../model/store.ts";
import { openDecision } from "../navigation.ts";
import { report } from "../sync/report.ts";

export function newLogic(kind: string): Table | Logic {
  const id = newId("logic");
  if (kind === "literal") return { kind, id, text: "" };
  const outputs = [{ ...OUTPUT, id: newId("column"), name: "outcome" }];
  return { kind: "table", id, hit_policy: "FIRST", aggregation: null, inputs: [], outputs, rules: [] };
}

export function addDecision(name: string, kind: string, unit = ""): void {
  const [id, logic] = [newId("decision"), newLogic(kind)];
  const added = { ...DECISION, id, name, logic };
  if (unit) Object.assign(isTable(logic) ? logic.outputs[0] : added, withUnit({}, unit), { type: "number" });
  change((draft) => draft.decisions.push(added));
  openDecision(id);
}

export function removeDecision({ id, name }: Decision): void {
  change((draft) => {
    draft.decisions = draft.decisions.filter((other) => other.id !== id);
    for (const other of draft.decisions) other.requires = other.requires.filter((link) => link !== id);
    if (draft.entry === id) draft.entry = "";
  });
  notice.value = `“${name}” was removed. Undo brings it back.`;
}

/** The names that a decision is linked to: those it declares, and those that its logic uses. */
export function linksOf({ id, requires }: Decision): string[] {
  const declared = [...doc.value.facts, ...doc.value.decisions].filter((part) => requires.includes(part.id));
  return [...new Set([...declared.map(({ name }) => name), ...report.value.uses[id] ?? []])];
}

/** Whether `user` needs `name`, directly or through other decisions. */
export function dependsOn(user: Decision, name: string, seen = new Set<Decision>()): boolean {
  if (seen.has(user)) return false;
  seen.add(user);
  const links = linksOf(user);
  return links.includes(name) || doc.value.decisions.some((d) => links.includes(d.name) && dependsOn(d, name, seen));
}

/** A table gets a condition column for what it is linked to, since that is what a link is for. */
export function link(user: string, name: string): void {
  const source = doc.value.decisions.find((other) => other.name === name);
  const id = (source ?? doc.value.facts.find((fact) => fact.name === name))?.id;
  const subjects = source ? resultFields(source) : report.value.facts.filter((fact) => fact.name === name);
  change((draft) => {
    const { requires, logic } = draft.decisions.find((other) => other.id === user)!;
    if (id) requires.push(id);
    if (isTable(logic)) {
      logic.inputs.push(
        ...subjects.map(({ name, type }) => ({ ...INPUT, id: newId("column"), expression: name, type })),
      );
    }
    if (source && draft.entry === id) draft.entry = user;
  });
}

/** From the open decision. */
export function unlink(name: string): void {
  const { id } = [...doc.value.facts, ...doc.value.decisions].find((part) => part.name === name)!;
  changeDecision((draft) => draft.requires = draft.requires.filter((link) => link !== id));
}
