/** Form controls that write to the document as one types. */

import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { typeName, TYPES } from "../model/columns.ts";
import { choiceLabel, choicesOf, editable } from "../model/display.ts";
import { typed } from "../model/parsed.ts";
import { notice } from "../model/store.ts";
import type { Problem } from "../api.gen.ts";
import { useDrafting, useOwn } from "./hooks.ts";

interface Control<T = string> {
  value: T;
  onChange(value: T): void;
  label?: string;
  hint?: string;
}

const EXAMPLES: Record<string, string> = {
  "list": "One, another",
  "time": "14:30",
  "date and time": "2027-03-31 14:30",
  "days and time duration": "3 days",
  "years and months duration": "18 months",
};

export function Field({ label, children }: { label: ComponentChildren; children: ComponentChildren }) {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

export function Text({ value, onChange, label, hint }: Control) {
  return <input value={value} aria-label={label} placeholder={hint} onInput={(e) => onChange(e.currentTarget.value)} />;
}

/** A value that is not among the options is shown too, so that opening a form never changes it. */
export function Select({ value, onChange, label, options }: Control & { options: [string, string][] }) {
  const all = options.some(([key]) => key === value) ? options : [...options, [value, value]];
  return (
    <select value={value} aria-label={label} onChange={(event) => onChange(event.currentTarget.value)}>
      {all.map(([key, text]) => <option key={key} value={key}>{text}</option>)}
    </select>
  );
}

export function TypeSelect(props: Control) {
  return <Select {...props} options={Object.keys(TYPES).map((type) => [type, typeName(type)])} />;
}

export function Check({ value, onChange, label }: Control<boolean>) {
  return (
    <label>
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.currentTarget.checked)} />
      {label}
    </label>
  );
}

/** A FEEL value, entered plainly: a pick list, a date picker or free text. With `many`, a list or a range. */
export function Value(props: Control & { type: string; allowed?: string; many?: boolean }) {
  const { value, onChange, label, type, allowed = "", many, hint = EXAMPLES[type] } = props;
  const [own, setOwn] = useOwn<string>();
  const choices = many ? [] : choicesOf({ type, allowed });
  if (choices.length) {
    const options = choices.map((choice): [string, string] => [choice, choiceLabel(choice, type)]);
    return <Select {...props} options={[["", hint ?? ""], ...options]} />;
  }
  const text = own ?? editable(value, type, Boolean(many));
  const shared = {
    value: text,
    "aria-label": label,
    onBlur: () => setOwn(undefined),
    onInput({ currentTarget }: { currentTarget: HTMLInputElement }) {
      setOwn(currentTarget.value);
      onChange(typed(currentTarget.value));
    },
  };
  const picks = type === "date" && !many && /^(\d{4}-\d\d-\d\d)?$/.test(text);
  return picks ? <input type="date" max="9999-12-31" {...shared} /> : <input placeholder={hint} {...shared} />;
}

/** A name takes effect on Enter or on leaving the field, since its uses are renamed with it. */
export function Name({ value, label, rename }: { value: string; label?: string; rename(name: string): Promise<void> }) {
  const [own, setOwn] = useState<string | undefined>(undefined);
  const [error, setError] = useState("");
  const input = useRef<HTMLInputElement>(null);
  useDrafting(own !== undefined && !error);
  async function commit(name: string) {
    try {
      if (name.trim() !== value) await rename(name.trim());
      setOwn(undefined);
      setError("");
    } catch (failure) {
      const { message } = failure as Error;
      if (input.current?.isConnected) setError(message);
      else notice.value = `“${value}” was not renamed. ${message}`;
    }
  }
  return (
    <>
      <input
        ref={input}
        value={own ?? value}
        aria-label={label}
        aria-invalid={Boolean(error)}
        data-own-undo={own}
        onInput={(event) => setOwn(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && (event.preventDefault(), commit(event.currentTarget.value))}
        onBlur={({ currentTarget }) => own !== undefined && commit(currentTarget.value)}
      />
      {error && <span class="fault error" role="alert">{coded(error)}</span>}
    </>
  );
}

/** A message, with the names that it quotes in backticks set as code. */
export const coded = (message: string) =>
  message.split(/`([^`]+)`/).map((part, n) => n % 2 ? <code key={n}>{part}</code> : part);

export function Faults({ problems }: { problems: Problem[] }) {
  return (
    <>
      {problems.map(({ severity, message, hint }, n) => (
        <p key={n} class={`fault ${severity}`}>{coded(`${message} ${hint}`)}</p>
      ))}
    </>
  );
}
