/** Form controls that write to the document as one types. */

import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Problem } from "../api.gen.ts";
import { TYPES } from "../model/columns.ts";
import { choiceLabel, choicesOf, editText } from "../model/display.ts";
import { typed } from "../model/parsed.ts";
import { notice } from "../model/store.ts";
import { useLocalText, usePendingInput } from "./hooks.ts";

interface Control<T = string> {
  value: T;
  onChange(value: T): void;
  /** A `caption` stands above it. A `label` is only for screen readers. */
  caption?: string;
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

const captioned = (caption: string | undefined, control: ComponentChildren) =>
  caption === undefined ? <>{control}</> : (
    <label class="field">
      <span>{caption}</span>
      {control}
    </label>
  );

interface Attributes {
  type?: "number" | "date";
  required?: boolean;
  list?: string;
  min?: number;
  max?: string;
  maxLength?: number;
  onBlur?(): void;
}

export function Text({ value, onChange, caption, label, hint, ...rest }: Control & Attributes) {
  const attributes = { ...rest, value, "aria-label": label, placeholder: hint } as object;
  return captioned(caption, <input {...attributes} onInput={(event) => onChange(event.currentTarget.value)} />);
}

/** An option is a text, or a value and its text. A value that is not among them is shown too, so that it stays. */
export function Select({ value, onChange, caption, label, options }: Control & { options: (string | string[])[] }) {
  const all = options.map((one) => typeof one === "string" ? [one, one] : one);
  if (!all.some(([key]) => key === value)) all.push([value, value]);
  return captioned(
    caption,
    <select value={value} aria-label={label} onChange={(event) => onChange(event.currentTarget.value)}>
      {all.map(([key, text]) => <option key={key} value={key}>{text}</option>)}
    </select>,
  );
}

export const TypeSelect = (props: Control) => <Select {...props} options={Object.entries(TYPES)} />;

export function Radio(
  { name, value, onChange, label, notes = [] }: Control<boolean> & { name: string; notes?: string[] },
) {
  return (
    <label class="choice">
      <span>
        <input type="radio" required name={name} checked={value} onChange={() => onChange(true)} />
        {label}
      </span>
      {notes.map((note, n) => <small key={n}>{note}</small>)}
    </label>
  );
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
  const { value, onChange, type, allowed = "", many, hint = EXAMPLES[type], ...labels } = props;
  const [own, setOwn] = useLocalText<string>();
  const options = many ? [] : choicesOf({ type, allowed }).map((choice) => [choice, choiceLabel(choice, type)]);
  if (options.length) return <Select {...props} options={[["", hint ?? ""], ...options]} />;
  const text = own ?? editText(value, type, Boolean(many));
  const picks = type === "date" && !many && /^(\d{4}-\d\d-\d\d)?$/.test(text);
  return (
    <Text
      {...labels}
      {...picks ? { type: "date", max: "9999-12-31" } : { hint }}
      value={text}
      onBlur={() => setOwn(undefined)}
      onChange={(text) => (setOwn(text), onChange(typed(text)))}
    />
  );
}

/** A name takes effect on Enter or on leaving the field, since its uses are renamed with it. */
export function Name(
  { value, caption, rename }: { value: string; caption: string; rename(name: string): Promise<void> },
) {
  const [own, setOwn] = useState<string | undefined>(undefined);
  const [error, setError] = useState("");
  const input = useRef<HTMLInputElement>(null);
  usePendingInput(own !== undefined && !error);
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
  return captioned(
    caption,
    <>
      <input
        ref={input}
        value={own ?? value}
        aria-invalid={Boolean(error)}
        data-own-undo={own}
        onInput={(event) => setOwn(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && (event.preventDefault(), commit(event.currentTarget.value))}
        onBlur={({ currentTarget }) => own !== undefined && commit(currentTarget.value)}
      />
      <Alert message={error} />
    </>,
  );
}

/** A message, with the names that it quotes in backticks set as code. */
export const withCodeSpans = (message: string) =>
  message.split(/`([^`]+)`/).map((part, n) => n % 2 ? <code key={n}>{part}</code> : part);

export function Alert({ message }: { message: string }) {
  return message ? <span class="fault error" role="alert">{withCodeSpans(message)}</span> : null;
}

export function ProblemMessages({ problems }: { problems: Problem[] }) {
  return (
    <>
      {problems.map(({ severity, message, hint }, n) => (
        <p key={n} class={`fault ${severity}`}>{withCodeSpans(`${message} ${hint}`)}</p>
      ))}
    </>
  );
}
