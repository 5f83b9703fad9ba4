/** The active cell in full, above the grid. What is typed here is read as it is in the cell. */

import { useRef, useState } from "preact/hooks";
import { atSelection, names, type Point } from "../model/store.ts";
import { Formula } from "../widgets/Formula.tsx";
import { usePendingInput } from "../widgets/hooks.ts";
import { asTyped, editTextAt, textAt, write } from "./edits.ts";
import { problemsOf } from "./marks.ts";
import { active, activeColumn, activeRow, focusGrid } from "./view.ts";

export function FormulaBar() {
  const [text, setText] = useState<string | undefined>(undefined);
  // The focus may leave by a click on another cell, so the edit remembers its own.
  const pending = useRef<{ text: string; x: number; y: number } | undefined>(undefined);
  usePendingInput(text !== undefined);
  const { id, role, title } = activeColumn.value;
  const row = activeRow.value;

  const [shown, stored] = [editTextAt(active.value), textAt(active.value)];
  // The places of a fault count from after the `=`.
  const fault = row && shown.endsWith(stored) ? problemsOf(row.rule.id, id)[0] : undefined;
  const span = fault?.place.span?.map((at) => at + shown.length - stored.length);

  function onInput(text: string) {
    pending.current = { ...active.value, ...pending.current, text };
    setText(text);
  }
  function onEnd(how: string) {
    const edit = pending.current;
    pending.current = undefined;
    setText(undefined);
    if (edit && how !== "escape") {
      const put = ({ x, y }: Point) => write({ x, y, x1: x, y1: y }, (_, column) => asTyped(edit.text, column));
      if (edit.x === active.value.x && edit.y === active.value.y) atSelection(() => put(active.value));
      else put(edit);
    }
    if (how !== "blur") focusGrid();
  }
  return (
    <div class="formula-bar" data-own-undo={text}>
      <span class="address">{row ? `Rule ${row.index + 1}` : "New rule"} · {title}</span>
      <i aria-hidden="true">fx</i>
      <Formula
        label="The cell as a formula"
        value={text ?? shown}
        names={names.value}
        tests={role === "when"}
        prose={role === "reason"}
        span={text === undefined ? span as [number, number] | undefined : undefined}
        {...{ onInput, onEnd }}
      />
    </div>
  );
}
