/** Whether a table runs once or for each item of a list, and what becomes of the items' results. */

import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import type { Each } from "../api.gen.ts";
import type { Fact, Table } from "../model/document.ts";
import { isList, itemName, itemStructure, listsIn } from "../model/lists.ts";
import { decision, doc, names, table } from "../model/store.ts";
import { repeatTable } from "../sync/rename.ts";
import { report } from "../sync/report.ts";
import { page } from "../sync/server.ts";
import { Dialog } from "../widgets/Dialog.tsx";
import { Check, coded, Field, Select, Text } from "../widgets/fields.tsx";
import { useDrafting } from "../widgets/hooks.ts";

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
        <button type="button" class={each ? "tool for-each" : "tool"} onClick={() => choosingList.value = id}>
          {each ? `For each ${each.variable}: ${COMBINATIONS[each.combine].brief}` : "For each…"}
        </button>
      </div>
      {choosingList.value === id && <ForEachDialog close={() => choosingList.value = ""} />}
    </>
  );
}

function usualCombination({ outputs, hit_policy, aggregation }: Table): Each["combine"] {
  const all = (...types: string[]) => outputs.every(({ type }) => types.includes(type));
  if (["COLLECT", "RULE ORDER", "OUTPUT ORDER"].includes(hit_policy) && !aggregation) return "LIST";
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
  const [error, setError] = useState("");
  useDrafting(true);
  const items = source === NEW_LIST ? newName.trim() : source;
  const variable = ownVariable ?? itemName(items, names.value);
  const wanted = { items, variable: variable.trim(), combine };
  const hasFields = source === NEW_LIST || itemStructure({ ...table.value!, each: wanted }, doc.value);
  const facts = hasFields ? usedFacts() : [];
  const isShared = ({ name }: Fact) =>
    Object.entries(report.value.uses).some(([user, used]) => user !== id && used.includes(name));
  const moves = (fact: Fact) => ticks[fact.id] ?? (!each && !isShared(fact));

  async function onSubmit() {
    if (page.readonly) return close();
    const asked = source === ONCE
      ? { each: null }
      : { each: wanted, new_list: source === NEW_LIST, facts: facts.filter(moves).map((fact) => fact.id) };
    try {
      await repeatTable(id, asked);
      close();
    } catch (failure) {
      setError((failure as Error).message);
    }
  }
  return (
    <Dialog title="For each item of a list" action="Done" onCancel={close} {...{ onSubmit }}>
      <p class="muted">Write the table about one item, such as one line of an order. Callers send the whole list.</p>
      <fieldset class="stack" disabled={page.readonly}>
        <Field label="The table runs">
          <Select
            value={source}
            options={[
              ...lists.map((name): [string, string] => [name, `For each item of ${name}`]),
              [NEW_LIST, "For each item of a new list"],
              [ONCE, "Once for the whole call"],
            ]}
            onChange={setSource}
          />
        </Field>
        {source === NEW_LIST && (
          <Field label="Name of the list">
            <input
              required
              placeholder="Such as order lines"
              value={newName}
              onInput={(event) => setNewName(event.currentTarget.value)}
            />
          </Field>
        )}
        {source === ONCE && each && <p class="muted">The fields that the table uses become facts.</p>}
        {source !== ONCE && (
          <>
            <Field label="One item is called">
              <Text value={variable} onChange={setVariable} />
            </Field>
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
            <Field label="The answer is">
              <Select
                value={combine}
                options={Object.entries(COMBINATIONS).map(([key, { words }]) => [key, words])}
                onChange={(key) => setCombine(key as Each["combine"])}
              />
            </Field>
            <p class="muted">
              If no rule matches an item, the call is refused, unless the result column has a default.
            </p>
          </>
        )}
      </fieldset>
      {error && <p class="fault error" role="alert">{coded(error)}</p>}
    </Dialog>
  );
}
