/** The unit or currency of a number, and its count of decimals. */

import { useId } from "preact/hooks";
import type { Measure } from "../model/document.ts";
import { showNumber, withUnit } from "../model/measures.ts";
import { Field, Select } from "./fields.tsx";

interface Props {
  value: Measure;
  onChange(changes: Measure): void;
  /** Whether callers send the number, so that `decimals` is a limit for them. */
  sent?: boolean;
}

const LONGEST_UNIT = 20;
const SUGGESTED = ["EUR", "USD", "GBP", "CHF", "JPY", "CAD", "AUD", "INR", "%", "kg", "lb", "km", "hours", "days"];
const COUNTS = [0, 1, 2, 3, 4, 5, 6].map((count): [string, string] => [`${count}`, `${count}`]);

export function MeasureFields({ value, onChange, sent }: Props) {
  const { unit = "", decimals } = value;
  const list = useId();
  return (
    <div class="stack">
      <div class="fields">
        <Field label="Unit or currency">
          <input
            list={list}
            maxLength={LONGEST_UNIT}
            placeholder="Such as EUR or kg"
            value={unit}
            onInput={(event) => onChange(withUnit(value, event.currentTarget.value))}
          />
        </Field>
        <Field label="Decimals">
          <Select
            value={`${decimals ?? ""}`}
            options={[["", "Any"], ...COUNTS]}
            onChange={(count) => onChange({ decimals: count ? Number(count) : null })}
          />
        </Field>
      </div>
      <datalist id={list}>{SUGGESTED.map((one) => <option key={one} value={one} />)}</datalist>
      {(unit || decimals != null) && (
        <small class="muted">
          Shown like {showNumber("1250", value)}.{" "}
          {decimals != null && (sent ? "A call with more decimals is refused." : "A result is never rounded.")}
        </small>
      )}
    </div>
  );
}
