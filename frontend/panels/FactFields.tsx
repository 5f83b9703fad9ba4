/** The fields of a fact, each of which callers must send or may leave out. */

import type { Fact, Measure } from "../model/document.ts";
import { isNumeric, partNamed } from "../model/measuring.ts";
import { change, doc } from "../model/store.ts";
import { report } from "../sync/report.ts";
import { Check } from "../widgets/fields.tsx";
import { MeasureFields } from "../widgets/MeasureFields.tsx";

export function FactFields({ fact, onChange }: { fact: Fact; onChange(changes: Partial<Fact>): void }) {
  const known = report.value.facts.find(({ name }) => name === fact.name.normalize())?.paths ?? [];
  const { optional_fields = [], required_fields = [] } = fact;
  const marked = [...optional_fields, ...required_fields];
  const paths = [...new Set([...known.map(({ path }) => path), ...marked])];
  if (!paths.length) return null;

  function mark(path: string, optional?: boolean) {
    const listed = (
      list: string[],
      wanted: boolean,
    ) => [...list.filter((one) => one !== path), ...wanted ? [path] : []];
    onChange({
      optional_fields: listed(optional_fields, optional === true),
      required_fields: listed(required_fields, optional === false),
    });
  }
  return (
    <div class="stack" role="group" aria-label={`Fields of ${fact.name}`}>
      <h3>Fields</h3>
      <p class="muted">Callers must send each field that a rule or a hold reads, unless you make it optional.</p>
      {paths.map((path) => {
        const found = known.find((one) => one.path === path);
        const isMarked = marked.includes(path);
        return (
          <div key={path} class="row">
            <Check
              label={`${path} is optional`}
              value={isMarked ? optional_fields.includes(path) : found!.optional}
              onChange={(optional) => mark(path, optional)}
            />
            {isMarked && (
              <button
                type="button"
                class="link push"
                aria-label={`Reset ${path}`}
                onClick={() => mark(path)}
              >
                Reset
              </button>
            )}
            {!isMarked && found!.unless && <small class="muted">Not needed if {found!.unless}.</small>}
          </div>
        );
      })}
      {known.map(({ path }) => <FieldMeasure key={path} fact={fact} path={path} />)}
    </div>
  );
}

function FieldMeasure({ fact, path }: { fact: Fact; path: string }) {
  const whole = `${fact.name}.${path}`;
  const field = partNamed(whole, doc.value);
  const set = (changes: Measure) => change((draft) => Object.assign(partNamed(whole, draft)!, changes), whole);
  return field && isNumeric(field.type) ? <MeasureFields sent of={path} value={field} onChange={set} /> : null;
}
