import { useState } from "preact/hooks";
import type { Heading } from "../api.gen.ts";
import { choosingList } from "../lists/ForEach.tsx";
import { type Decision, isTable } from "../model/document.ts";
import { change, changeDecision, doc, names, opened } from "../model/store.ts";
import { rename } from "../sync/rename.ts";
import { report } from "../sync/report.ts";
import { page } from "../sync/server.ts";
import { Dialog } from "../widgets/Dialog.tsx";
import { Field, Name, Select, Text, TypeSelect } from "../widgets/fields.tsx";
import { useHeading } from "../widgets/hooks.ts";
import { addDecision, dependsOn, link, linksOf, removeDecision, unlink } from "./edits.ts";

export function NewDecision({ close }: { close(): void }) {
  const [name, setName] = useState("");
  const [kind, setKind] = useState("table");
  const [heading, readHeading] = useHeading(name.trim());
  const nameIn = (read?: Heading) => read?.unit && read.name || name.trim();
  const taken = names.value.includes(nameIn(heading));
  async function onSubmit() {
    const read = await readHeading();
    if (names.value.includes(nameIn(read)) || !name.trim()) return;
    addDecision(nameIn(read), kind, read?.unit);
    if (kind === "each") choosingList.value = opened.value;
    close();
  }
  return (
    <Dialog title="New decision" action="Add" onSubmit={onSubmit} onCancel={close}>
      <Field label="Name">
        <input required value={name} onInput={(event) => setName(event.currentTarget.value)} />
      </Field>
      {taken && <p class="fault error" role="alert">A fact or a decision has this name already.</p>}
      <Field label="Decided by">
        <Select
          value={kind}
          options={[["table", "A table of rules"], ["each", "A table for each item of a list"], [
            "literal",
            "One formula",
          ]]}
          onChange={setKind}
        />
      </Field>
    </Dialog>
  );
}

export function DecisionSettings({ decision, close }: { decision: Decision; close(): void }) {
  const { id, name, description, type, logic } = decision;
  const links = linksOf(decision);
  const others = doc.value.decisions.filter((other) => other.id !== id && !dependsOn(other, name));
  const linkable = [...others, ...doc.value.facts].filter((part) => !links.includes(part.name));
  const [wanted, setWanted] = useState("");
  return (
    <Dialog title="This decision" action="Done" onSubmit={close} onCancel={close} closesOnly>
      <fieldset class="stack" disabled={page.readonly}>
        <Field label="Name">
          <Name value={name} rename={(to) => rename(to, id)} />
        </Field>
        <Field label="Description">
          <Text
            value={description}
            onChange={(text) => changeDecision((d) => d.description = text, `${id} description`)}
          />
        </Field>
        {!isTable(logic) && (
          <Field label="Type of its result">
            <TypeSelect value={type} onChange={(type) => changeDecision((draft) => draft.type = type)} />
          </Field>
        )}
        <h3>It uses</h3>
        <ul class="plain">
          {links.map((used) => (
            <li key={used} class="row">
              {used}
              {report.value.uses[id]?.includes(used)
                ? <span class="muted push">in its {isTable(logic) ? "table" : "formula"}</span>
                : <button type="button" class="link push" onClick={() => unlink(id, used)}>Unlink</button>}
            </li>
          ))}
        </ul>
        <div class="row">
          <Select
            label="A decision or fact to link"
            value={wanted}
            options={[
              ["", "Choose a decision or a fact"],
              ...linkable.map(({ name }): [string, string] => [name, name]),
            ]}
            onChange={setWanted}
          />
          <button type="button" disabled={!wanted} onClick={() => (link(id, wanted), setWanted(""))}>Link</button>
          <button type="button" class="link push bad" onClick={() => (close(), removeDecision(decision))}>
            Remove this decision
          </button>
        </div>
      </fieldset>
    </Dialog>
  );
}

export function EntryChoice() {
  const { decisions, entry } = doc.value;
  const value = entry || report.value.entry;
  const options = decisions.map(({ id, name }): [string, string] => [id, name]);
  return (
    <fieldset disabled={page.readonly}>
      <label class="row">
        Callers get the result of
        <Select
          value={value}
          options={value ? options : [["", "Choose one"], ...options]}
          onChange={(id) => change((draft) => draft.entry = id)}
        />
      </label>
    </fieldset>
  );
}
