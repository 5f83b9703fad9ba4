/** Labelled inputs for a fact or a result, for a `.fact-inputs` grid: one for each field, and a group for each item. */

import type { Parameter, Shape } from "../api.gen.ts";
import { display } from "../model/display.ts";
import { type Data, dataOf, textOf } from "../model/structures.ts";
import { LinkButton } from "./buttons.tsx";
import { Value } from "./fields.tsx";

interface Props<T> {
  value: T;
  onChange(value: T): void;
}

interface Described {
  shape: Shape;
  /** The name of an input, from the fields that lead to it. */
  label(path: string): string;
  hint?: string;
  title?: string;
}

type Inner = Props<Data> & Described & {
  path: string;
  /** What stands beside the input, where a group's heading says the rest of its name. */
  caption?: string;
};

const isBlank = (data: Data) => data === "" || data === "null";
const below = (path: string, name: string) => path ? `${path}, ${name}` : name;

/** The fact `Weight kg` is asked for as "Weight (kg)". */
function captionIn(caption: string, unit = ""): string {
  const last = [unit, unit === "%" ? "percent" : unit].find((word) => caption.endsWith(` ${word}`));
  return unit ? `${last ? caption.slice(0, -last.length - 1) : caption} (${unit})` : caption;
}

export function Structure({ value, onChange, ...described }: Props<string> & Described) {
  const { shape } = described;
  const set = (data: Data) => onChange(textOf(data, shape));
  return <Inputs {...described} path="" value={dataOf(value, shape)} onChange={set} />;
}

export function FactInput({ fact, value, onChange }: Props<string> & { fact: Parameter }) {
  const hint = fact.optional ? `(${display(fact.default, fact.type).text || "optional"})` : undefined;
  const label = (path: string) => path ? `${fact.name}: ${path}` : fact.name;
  return <Structure shape={fact} title={fact.description} {...{ value, onChange, label, hint }} />;
}

function Inputs(props: Inner) {
  const { shape, value, onChange, label, path, caption = label(path), hint, title } = props;
  if (shape.item && (Array.isArray(value) || isBlank(value))) return <Items {...props} />;
  if (shape.fields.length && (value instanceof Map || isBlank(value))) return <Fields {...props} />;
  // A list or a structure gets here only while the shape is behind an edit.
  const text = typeof value === "string" ? value : textOf(value, shape);
  return (
    <label title={title}>
      <span>{captionIn(caption, shape.unit)}</span>
      <Value
        {...{ hint, onChange }}
        type={shape.type}
        allowed={shape.allowed}
        label={label(path)}
        value={text === "null" ? "" : text}
      />
    </label>
  );
}

function Fields({ shape, value, onChange, label, path, caption }: Inner) {
  const values = new Map(shape.fields.map(({ name }) => [name, value instanceof Map && value.get(name) || "null"]));
  function set(name: string, data: Data) {
    const changed = new Map(values).set(name, data);
    onChange(changed.values().every(isBlank) ? "" : changed);
  }
  return (
    <>
      {shape.fields.map((field) => (
        <Inputs
          key={field.name}
          shape={field}
          label={label}
          path={below(path, field.name)}
          caption={caption === undefined ? undefined : below(caption, field.name)}
          value={values.get(field.name)!}
          onChange={(data) => set(field.name, data)}
        />
      ))}
    </>
  );
}

function Items({ shape, value, onChange, label, path, caption = label(path), title }: Inner) {
  const items = Array.isArray(value) ? value : [];
  const blank = new Map(shape.item!.fields.map(({ name }) => [name, "null"]));
  function add({ currentTarget }: { currentTarget: HTMLElement }) {
    onChange([...items, blank]);
    const list = currentTarget.closest("fieldset")!;
    requestAnimationFrame(() =>
      list.querySelector<HTMLElement>(":scope > .list-item:last-of-type label > :last-child")?.focus()
    );
  }
  return (
    <fieldset class="list-inputs" title={title}>
      <legend>{caption}</legend>
      {items.map((item, n) => (
        <div key={`${n} of ${items.length}`} class="list-item fact-inputs">
          <span class="row">
            <span class="muted">Item {n + 1}</span>
            <LinkButton
              class="push"
              aria-label={`Remove ${label(below(path, `item ${n + 1}`))}`}
              onClick={() => onChange(items.toSpliced(n, 1))}
            >
              Remove
            </LinkButton>
          </span>
          <Inputs
            shape={shape.item!}
            label={label}
            path={below(path, `item ${n + 1}`)}
            caption=""
            value={item}
            onChange={(data) => onChange(items.with(n, data || blank))}
          />
        </div>
      ))}
      <span class="row">
        <LinkButton aria-label={`Add an item to ${label(path)}`} onClick={add}>+ Item</LinkButton>
        {!items.length && (
          <label class="push">
            <input
              type="checkbox"
              checked={Array.isArray(value)}
              onChange={({ currentTarget }) => onChange(currentTarget.checked ? [] : "")}
            />
            The list is empty
          </label>
        )}
      </span>
    </fieldset>
  );
}
