/** Whether a table runs once or for each item of a list, and what becomes of the items' results. */

import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import type { Each } from "../api.gen.ts";
import type { Fact, Table } from "../model/document.ts";
import { givesList, isList, itemName, itemStructure, listsIn } from "../model/lists.ts";
import { decision, doc, names, table } from "../model/store.ts";
import { repeatTable } from "../sync/rename.ts";
import { report } from "../sync/report.ts";
import { page } from "../sync/server.ts";
import { Button } from "../widgets/buttons.tsx";
import { Dialog } from "../widgets/Dialog.tsx";
import { Check, Select, Text } from "../widgets/fields.tsx";

const COMBINATIONS: Record<Each["combine"], { brief: string; words: string }> = {
  SUM: { brief: "sum", words: "The sum of the results" },
  ANY: { brief: "any", words: "Yes if any result is yes" },
  ALL: { brief: "all", words: "Yes if all results are yes" },
  LIST: { brief: "list", words: "The list of the results" },
};
const ONCE = "";
const NEW_LIST = "(new)";

/** The id of the decision whose dialog is open. */
export const choosingList = signal("");

export function ForEach() {
  const { each } = table.value!;
  const { id } = decision.value!;
  if (page.readonly && !each) return null;
  return (
    <>
      <div class="policy">
        <Button class={each ? "tool for-each" : "tool"} onClick={() => choosingList.value = id}>
          {each ? `For each ${each.variable}: ${COMBINATIONS[each.combine].brief}` : "For each…"}
        </Button>
      </div>
      {choosingList.value === id && <ForEachDialog close={() => choosingList.value = ""} />}
    </>
  );
}

function usualCombination({ outputs, hit_policy, aggregation }: Table): Each["combine"] {
  const all = (...types: string[]) => outputs.every(({ type }) => types.includes(type));
  if (givesList({ hit_policy, aggregation })) return "LIST";
  return aggregation || all("number", "integer", "") ? "SUM" : all("boolean") ? "ANY" : "LIST";
}

/** The facts that the open table uses, and that could be fields of an item instead. */
function usedFacts(): Fact[] {
  const used = [...report.value.uses[decision.value!.id] ?? [], ...table.value!.inputs.map((one) => one.expression)];
  return doc.value.facts.filter((fact) => used.includes(fact.name) && !isList(fact, doc.value));
}

function ForEachDialog({ close }: { close(): void }) {
  const { id } = decision.value!;
  const { each } = table.value!;
  const lists = listsIn(doc.value, table.value!);
  const [source, setSource] = useState(each?.items ?? lists[0] ?? NEW_LIST);
  const [newName, setNewName] = useState("");
  const [ownVariable, setVariable] = useState(each?.variable);
  const [combine, setCombine] = useState(each?.combine ?? usualCombination(table.value!));
  const [ticks, setTicks] = useState<Record<string, boolean>>({});
  const items = source === NEW_LIST ? newName.trim() : source;
  const variable = ownVariable ?? itemName(items, names.value);
  const wanted = { items, variable: variable.trim(), combine };
  const hasFields = source === NEW_LIST || itemStructure({ ...table.value!, each: wanted }, doc.value);
  const facts = hasFields ? usedFacts() : [];
  const isShared = ({ name }: Fact) =>
    Object.entries(report.value.uses).some(([user, used]) => user !== id && used.includes(name));
  const moves = (fact: Fact) => ticks[fact.id] ?? (!each && !isShared(fact));

  function onSubmit() {
    const asked = source === ONCE
      ? { each: null }
      : { each: wanted, new_list: source === NEW_LIST, facts: facts.filter(moves).map((fact) => fact.id) };
    return repeatTable(id, asked);
  }
  return (
    <Dialog title="For each item of a list" edits {...{ onSubmit, close }}>
      <p class="muted">Write the table about one item, such as one line of an order. Callers send the whole list.</p>
      <Select
        caption="The table runs"
        value={source}
        options={[
          ...lists.map((name) => [name, `For each item of ${name}`]),
          [NEW_LIST, "For each item of a new list"],
          [ONCE, "Once for the whole call"],
        ]}
        onChange={setSource}
      />
      {source === NEW_LIST && (
        <Text caption="Name of the list" required hint="Such as order lines" value={newName} onChange={setNewName} />
      )}
      {source === ONCE && each && <p class="muted">The fields that the table uses become facts.</p>}
      {source !== ONCE && (
        <>
          <Text caption="One item is called" value={variable} onChange={setVariable} />
          {facts.length > 0 && (
            <div class="stack" role="group" aria-label="Facts that differ from item to item">
              <strong>Each {variable} has its own</strong>
              {facts.map((fact) => (
                <Check
                  key={fact.id}
                  label={fact.name}
                  value={moves(fact)}
                  onChange={(on) => setTicks({ ...ticks, [fact.id]: on })}
                />
              ))}
            </div>
          )}
          <Select
            caption="The answer is"
            value={combine}
            options={Object.entries(COMBINATIONS).map(([key, { words }]) => [key, words])}
            onChange={(key) => setCombine(key as Each["combine"])}
          />
          <p class="muted">
            If no rule matches an item, the call is refused, unless the result column has a default.
          </p>
        </>
      )}
    </Dialog>
  );
}
