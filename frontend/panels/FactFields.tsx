/** The fields of a fact, or of its items. Callers must send each or may leave it out. */

import { useState } from "preact/hooks";
import type { FieldPath } from "../api.gen.ts";
import { typeName } from "../model/columns.ts";
import { type Doc, type Fact, isTable, type ItemDefinition } from "../model/document.ts";
import { addField, isList, structureIn, unusedName } from "../model/lists.ts";
import { resolvePath } from "../model/resolve.ts";
import { changeTypes } from "../model/retype.ts";
import { change, doc } from "../model/store.ts";
import { rename } from "../sync/rename.ts";
import { report } from "../sync/report.ts";
import { LinkButton } from "../widgets/buttons.tsx";
import { Check, Name, Text, TypeSelect } from "../widgets/fields.tsx";
import { Limits } from "../widgets/MeasureFields.tsx";

interface Props {
  fact: Fact;
  onChange(changes: Partial<Fact>): void;
}

const fieldAt = (fact: Fact, path: string, doc: Doc) =>
  resolvePath(`${fact.name}.${path}`, doc) as ItemDefinition | undefined;

export function FactFields({ fact, onChange }: Props) {
  const [opened, setOpened] = useState("");
  const known = report.value.facts.find(({ name }) => name === fact.name.normalize())?.paths ?? [];
  const structure = structureIn(fact, doc.value);
  const declared = structure?.fields?.map(({ name }) => name) ?? [];
  // The report may be behind, and still have a field that has been renamed or removed.
  const read = known.map(({ path }) => path).filter((path) =>
    !structure || declared.some((name) => `${path}.`.startsWith(`${name}.`))
  );
  const paths = [...new Set([...read, ...declared, ...fact.optional_fields ?? [], ...fact.required_fields ?? []])];
  if (!paths.length && !structure) return null;

  const add = () =>
    change((draft) => setOpened(addField(structureIn(fact, draft)!, unusedName("new_field", declared)).id));
  return (
    <div class="stack" role="group" aria-label={`Fields of ${fact.name}`}>
      <h3>{isList(fact, doc.value) ? "Fields of each item" : "Fields"}</h3>
      <p class="muted">Callers must send each field that a rule or a hold reads, unless you make it optional.</p>
      {paths.map((path) => {
        const field = fieldAt(fact, path, doc.value);
        const open = field?.id === opened;
        return (
          <div key={field?.id ?? path} class={open ? "stack list-item" : "stack"}>
            <div class="row">
              <Optional {...{ fact, path, onChange }} found={known.find((one) => one.path === path)} />
              {field && (
                <LinkButton
                  class="push"
                  aria-label={`Settings of ${path}`}
                  aria-expanded={open}
                  onClick={() => setOpened(open ? "" : field.id)}
                >
                  {field.fields?.length || field.collection ? "Settings" : typeName(field.type ?? "")}
                </LinkButton>
              )}
            </div>
            {field && open && <Settings {...{ fact, path, field }} />}
          </div>
        );
      })}
      {structure && (
        <p>
          <LinkButton onClick={add}>+ Field</LinkButton>
        </p>
      )}
    </div>
  );
}

/** The fact's marks, with that of one field set or cleared. */
function marked({ optional_fields = [], required_fields = [] }: Fact, path: string, optional?: boolean): Partial<Fact> {
  const listed = (list: string[], wanted: boolean) => [...list.filter((one) => one !== path), ...wanted ? [path] : []];
  return {
    optional_fields: listed(optional_fields, optional === true),
    required_fields: listed(required_fields, optional === false),
  };
}

function Optional({ fact, path, found, onChange }: Props & { path: string; found?: FieldPath }) {
  const { optional_fields = [], required_fields = [] } = fact;
  const isMarked = [...optional_fields, ...required_fields].includes(path);
  return (
    <>
      <Check
        label={`${path} is optional`}
        value={isMarked ? optional_fields.includes(path) : found?.optional ?? true}
        onChange={(optional) => onChange(marked(fact, path, optional))}
      />
      {isMarked && (
        <LinkButton aria-label={`Reset ${path}`} onClick={() => onChange(marked(fact, path))}>Reset</LinkButton>
      )}
      {!isMarked && found?.unless && <small class="muted">Not needed if {found.unless}.</small>}
    </>
  );
}

function Settings({ fact, path, field }: { fact: Fact; path: string; field: ItemDefinition }) {
  const { id, name, type = "", description = "" } = field;
  const set = (changes: Partial<ItemDefinition>) =>
    changeTypes((draft) => Object.assign(fieldAt(fact, path, draft)!, changes), id + Object.keys(changes));

  function setType(to: string) {
    changeTypes((draft) => {
      const changed = Object.assign(fieldAt(fact, path, draft)!, { type: to });
      for (const table of draft.decisions.map(({ logic }) => logic).filter(isTable)) {
        for (const input of table.inputs) if (resolvePath(input.expression, draft, table) === changed) input.type = to;
      }
    });
  }
  function remove() {
    change((draft) => {
      const outer = path === name ? fact : fieldAt(fact, path.slice(0, -name.length - 1), draft);
      const structure = structureIn(outer, draft)!;
      structure.fields = structure.fields!.filter((other) => other.id !== id);
      Object.assign(draft.facts.find((other) => other.id === fact.id)!, marked(fact, path));
    });
  }
  const isPlain = !field.fields?.length && !field.collection;
  return (
    <>
      <Name caption="Name of the field" value={name} rename={(to) => rename(to, id)} />
      {isPlain && <TypeSelect caption="Type of the field" value={type} onChange={setType} />}
      {isPlain && <Limits sent caption="Allowed values of the field" value={field} onChange={set} />}
      <Text
        caption="Description of the field"
        value={description}
        hint="What it means"
        onChange={(description) => set({ description })}
      />
      <p>
        <LinkButton class="bad" onClick={remove}>Remove this field</LinkButton>
      </p>
    </>
  );
}
