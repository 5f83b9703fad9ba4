/** Labelled inputs for a fact or a result, for a `.fact-inputs` grid. A structure gets one for each field. */

import type { Subject } from "../model/columns.ts";
import { look } from "../model/display.ts";
import { partsOf, structureOf } from "../model/structures.ts";
import type { Parameter } from "../sync/report.ts";
import { Value } from "./fields.tsx";

interface Props {
  value: string;
  onChange(text: string): void;
}

const WHOLE: Subject = { name: "", type: "", allowed: "" };

export function Structure(
  { value, onChange, fields, label }: Props & { fields: Subject[]; label(field: string): string },
) {
  const parts = partsOf(value, fields) ?? [{ subject: WHOLE, operator: "=", value }];
  return (
    <>
      {parts.map(({ subject: { name, type, allowed }, value }, n) => (
        <label key={name}>
          <span>{label(name)}</span>
          <Value
            {...{ type, allowed }}
            label={label(name)}
            value={value === "null" ? "" : value}
            onChange={(text) => onChange(structureOf(parts.with(n, { ...parts[n], value: text || "null" })))}
          />
        </label>
      ))}
    </>
  );
}

export function FactInput({ fact, value, onChange }: Props & { fact: Parameter }) {
  const { name, type, allowed, fields } = fact;
  if (fields.length) {
    return <Structure {...{ value, onChange, fields }} label={(field) => field ? `${name}: ${field}` : name} />;
  }
  const hint = fact.optional ? `(${look(fact.default, type).text || "optional"})` : undefined;
  return (
    <label title={fact.description}>
      <span>{name}</span>
      <Value label={name} {...{ type, allowed, value, hint, onChange }} />
    </label>
  );
}
