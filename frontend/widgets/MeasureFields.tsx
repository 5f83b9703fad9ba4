/** The unit or currency of a number, its count of decimals, and the values that are allowed. */

import { useId } from "preact/hooks";
import type { Measure } from "../model/document.ts";
import { showNumber, withUnit } from "../model/measures.ts";
import { isNumeric } from "../model/resolve.ts";
import { Select, Text, Value } from "./fields.tsx";

interface Props {
  value: Measure;
  onChange(changes: Measure): void;
  /** Whether callers send the number, so that `decimals` is a limit for them. */
  sent?: boolean;
}

const LONGEST_UNIT = 20;
const SUGGESTED = ["EUR", "USD", "GBP", "CHF", "JPY", "CAD", "AUD", "INR", "%", "kg", "lb", "km", "hours", "days"];
const COUNTS = ["0", "1", "2", "3", "4", "5", "6"];

interface LimitsProps extends Omit<Props, "value" | "onChange"> {
  value: Measure & { type?: string; allowed?: string };
  onChange(changes: Measure & { allowed?: string }): void;
  /** Whether it has a unit and decimals of its own to set. */
  measured?: boolean;
  caption?: string;
}

/** What narrows a plain type. */
export function Limits({ value, measured = true, sent, caption = "Allowed values", onChange }: LimitsProps) {
  const { type = "", allowed = "" } = value;
  const set = (allowed: string) => onChange({ allowed });
  return (
    <>
      {measured && isNumeric(type) && <MeasureFields {...{ value, sent, onChange }} />}
      {type !== "boolean" && <Value caption={caption} many type={type} value={allowed} hint="Any" onChange={set} />}
    </>
  );
}

export function MeasureFields({ value, onChange, sent }: Props) {
  const { unit = "", decimals } = value;
  const list = useId();
  return (
    <div class="stack">
      <div class="fields">
        <Text
          caption="Unit or currency"
          list={list}
          maxLength={LONGEST_UNIT}
          hint="Such as EUR or kg"
          value={unit}
          onChange={(text) => onChange(withUnit(value, text))}
        />
        <Select
          caption="Decimals"
          value={`${decimals ?? ""}`}
          options={[["", "Any"], ...COUNTS]}
          onChange={(count) => onChange({ decimals: count ? Number(count) : null })}
        />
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
