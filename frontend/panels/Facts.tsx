import { columnsThatTest, typeName, TYPES } from "../model/columns.ts";
import { FACT, type Fact, MEASURE, newId } from "../model/document.ts";
import { addListType, dropType, isList, structureIn, unusedName } from "../model/lists.ts";
import { isNumeric } from "../model/resolve.ts";
import { changeTypes } from "../model/retype.ts";
import { change, doc, names } from "../model/store.ts";
import { rename } from "../sync/rename.ts";
import { problemsAt } from "../sync/report.ts";
import { Check, Name, ProblemMessages, Select, Text, Value } from "../widgets/fields.tsx";
import { Limits } from "../widgets/MeasureFields.tsx";
import { FactFields } from "./FactFields.tsx";
import { AddButton, expanded, Item } from "./Item.tsx";

const ITEMS = "(items)";

function addFact(): void {
  const id = newId("fact");
  change((draft) => draft.facts.push({ ...FACT, type: "string", name: unusedName("new_fact", names.value), id }));
  expanded.value = id;
}

export function Facts() {
  return (
    <>
      <p class="muted">Facts are what a caller sends. What you say here is what an agent is told about them.</p>
      <ul class="items">{doc.value.facts.map((fact) => <FactItem key={fact.id} fact={fact} />)}</ul>
      <AddButton noun="fact" onClick={addFact} />
    </>
  );
}

function FactItem({ fact }: { fact: Fact }) {
  const { id, type } = fact;
  const hasItems = isList(fact, doc.value) && Boolean(structureIn(fact, doc.value));
  const problems = problemsAt((place) => place.fact === id);
  const set = (changes: Partial<Fact>) =>
    changeTypes((draft) => Object.assign(draft.facts.find((f) => f.id === id)!, changes), id + Object.keys(changes));

  function setType(to: string) {
    changeTypes((draft) => {
      const changed = draft.facts.find((f) => f.id === id)!;
      if (to === ITEMS) Object.assign(changed, MEASURE, { allowed: "", default: "" });
      changed.type = to === ITEMS ? addListType(draft, fact.name) : to;
      if (hasItems) {
        Object.assign(changed, { optional_fields: [], required_fields: [], default: "" });
        dropType(draft, type);
      }
      for (const input of columnsThatTest(fact.name, draft)) input.type = to === ITEMS ? "" : to;
    });
  }
  function onRemove() {
    change((draft) => {
      draft.facts = draft.facts.filter((f) => f.id !== id);
      for (const other of draft.decisions) other.requires = other.requires.filter((link) => link !== id);
      if (hasItems) dropType(draft, type);
    });
  }
  const unit = isNumeric(type) && fact.unit && `, ${fact.unit}`;
  const note = <span class="muted">{hasItems ? "List" : typeName(type)}{unit}{fact.optional && ", optional"}</span>;
  return (
    <Item noun="fact" title={fact.name} note={problems.length ? undefined : note} {...{ id, problems, onRemove }}>
      <Name caption="Name" value={fact.name} rename={(name) => rename(name, id)} />
      <Select
        caption="Type"
        value={hasItems ? ITEMS : type}
        options={[...Object.entries(TYPES), [ITEMS, "List of items with fields"]]}
        onChange={setType}
      />
      {!hasItems && <Limits sent value={fact} onChange={set} />}
      <Text
        caption="Description"
        value={fact.description}
        hint="What it means"
        onChange={(description) => set({ description })}
      />
      <Check
        label="Optional: callers may leave it out"
        value={fact.optional}
        onChange={(optional) => set({ optional, default: optional && hasItems ? "[]" : "" })}
      />
      {hasItems && fact.default === "[]" && <p class="muted">If it is left out, it has no items.</p>}
      {(fact.optional || fact.default) && !(hasItems && fact.default === "[]") && (
        <Value
          caption="Default"
          type={type}
          allowed={fact.allowed}
          value={fact.default}
          hint="None"
          onChange={(text) => set({ default: text })}
        />
      )}
      <Check
        label="Sensitive: lists and exports hide its values"
        value={fact.sensitive}
        onChange={(sensitive) => set({ sensitive })}
      />
      <FactFields fact={fact} onChange={set} />
      <ProblemMessages problems={problems} />
    </Item>
  );
}
