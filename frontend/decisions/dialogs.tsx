import { useState } from "preact/hooks";
import type { Heading } from "../api.gen.ts";
import { choosingList } from "../grid/ForEach.tsx";
import { type Decision, isTable } from "../model/document.ts";
import { change, changeDecision, doc, names, opened } from "../model/store.ts";
import { rename } from "../sync/rename.ts";
import { report } from "../sync/report.ts";
import { page } from "../sync/server.ts";
import { Button, LinkButton } from "../widgets/buttons.tsx";
import { Dialog } from "../widgets/Dialog.tsx";
import { Alert, Name, Select, Text, TypeSelect } from "../widgets/fields.tsx";
import { useHeading } from "../widgets/hooks.ts";
import { addDecision, dependsOn, link, linksOf, removeDecision, unlink } from "./edits.ts";

const KINDS = { table: "A table of rules", each: "A table for each item of a list", literal: "One formula" };

export function NewDecision({ close }: { close(): void }) {
  const [name, setName] = useState("");
  const [kind, setKind] = useState("table");
  const [heading, readHeading] = useHeading(name.trim());
  const nameIn = (read: Heading) => read.unit && read.name || name.trim();
  const taken = names.value.includes(nameIn(heading));
  async function onSubmit() {
    const read = await readHeading();
    if (names.value.includes(nameIn(read)) || !name.trim()) return false;
    addDecision(nameIn(read), kind, read.unit);
    // Before the next dialog opens, which notes what has the focus.
    close();
    if (kind === "each") choosingList.value = opened.value;
  }
  return (
    <Dialog title="New decision" action="Add" {...{ onSubmit, close }}>
      <Text caption="Name" required value={name} onChange={setName} />
      {taken && <Alert message="A fact or a decision has this name already." />}
      <Select caption="Decided by" value={kind} options={Object.entries(KINDS)} onChange={setKind} />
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
    <Dialog title="This decision" edits close={close}>
      <Name caption="Name" value={name} rename={(to) => rename(to, id)} />
      <Text
        caption="Description"
        value={description}
        onChange={(text) => changeDecision((d) => d.description = text, `${id} description`)}
      />
      {!isTable(logic) && (
        <TypeSelect
          caption="Type of its result"
          value={type}
          onChange={(type) => changeDecision((draft) => draft.type = type)}
        />
      )}
      <h3>It uses</h3>
      <ul class="plain">
        {links.map((used) => (
          <li key={used} class="row">
            {used}
            {report.value.uses[id]?.includes(used)
              ? <span class="muted push">in its {isTable(logic) ? "table" : "formula"}</span>
              : <LinkButton class="push" onClick={() => unlink(used)}>Unlink</LinkButton>}
          </li>
        ))}
      </ul>
      <div class="row">
        <Select
          label="A decision or fact to link"
          value={wanted}
          options={[["", "Choose a decision or a fact"], ...linkable.map(({ name }) => name)]}
          onChange={setWanted}
        />
        <Button disabled={!wanted} onClick={() => (link(id, wanted), setWanted(""))}>Link</Button>
        <LinkButton class="push bad" onClick={() => (close(), removeDecision(decision))}>
          Remove this decision
        </LinkButton>
      </div>
    </Dialog>
  );
}

export function EntryChoice() {
  const { decisions, entry } = doc.value;
  const value = entry || report.value.entry;
  const options = decisions.map(({ id, name }) => [id, name]);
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
