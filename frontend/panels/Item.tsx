/** One entry of a panel's list: a line that opens into its form. */

import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Problem } from "../api.gen.ts";
import { worstSeverity } from "../grid/marks.ts";
import { page } from "../sync/server.ts";
import { Button, LinkButton } from "../widgets/buttons.tsx";
import { ProblemMessages } from "../widgets/fields.tsx";

interface Props {
  id: string;
  title: string;
  note?: ComponentChildren;
  problems: Problem[];
  noun: string;
  onRemove(): void;
  /** What shows that it has a problem. It is there whether or not the entry is open. */
  evidence?: ComponentChildren;
  /** Buttons that work for readers too. */
  actions?: ComponentChildren;
  children: ComponentChildren;
}

/** The id of the entry that is open. */
export const expanded = signal("");

export function Item({ id, title, note, problems, noun, onRemove, evidence, actions, children }: Props) {
  const element = useRef<HTMLLIElement>(null);
  const open = expanded.value === id;
  const severity = worstSeverity(problems);
  useLayoutEffect(() => {
    if (!open || element.current!.contains(document.activeElement)) return;
    element.current!.scrollIntoView({ block: "nearest" });
    element.current!.querySelector<HTMLElement>("input, select")?.focus();
  }, [open]);
  return (
    <li class={`item ${severity}`} ref={element}>
      <Button class="summary" aria-expanded={open} onClick={() => expanded.value = open ? "" : id}>
        <strong>{title}</strong>
        {note ?? (severity && <span class={`badge ${severity}`}>{severity === "error" ? "Problem" : "Warning"}</span>)}
      </Button>
      {!open && severity && (
        <div class="why">
          <ProblemMessages problems={problems.filter((problem) => problem.severity === severity).slice(0, 1)} />
          {evidence}
        </div>
      )}
      {open && (
        <div class="stack">
          <fieldset class="stack" disabled={page.readonly}>{children}</fieldset>
          {evidence}
          <div class="row">
            {actions}
            {!page.readonly && <LinkButton class="push bad" onClick={onRemove}>Remove this {noun}</LinkButton>}
          </div>
        </div>
      )}
    </li>
  );
}

export function AddButton({ noun, onClick }: { noun: string; onClick(): void }) {
  return page.readonly ? null : <Button onClick={onClick}>Add a {noun}</Button>;
}
