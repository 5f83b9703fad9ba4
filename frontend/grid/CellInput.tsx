/**
 * The one input that has the focus whenever the grid does. It lies unseen over the active cell until someone types,
 * so no keystroke is lost while an editor opens, and the clipboard and input methods work as in any text field.
 */

import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { choicesOf, display } from "../model/display.ts";
import { ANY } from "../model/document.ts";
import { isEmptyTable } from "../model/paste.ts";
import { atSelection, table } from "../model/store.ts";
import { page } from "../sync/server.ts";
import { Button } from "../widgets/buttons.tsx";
import { usePendingInput } from "../widgets/hooks.ts";
import { beginEdit, type Edit, edit, endEdit } from "./cellEdit.ts";
import { readBlock, writeBlock } from "./clipboard.ts";
import { clear, clipboardTextAt, textAt } from "./edits.ts";
import { handleKey, shortcutOf } from "./keys.ts";
import { problemsOf, tooltip } from "./marks.ts";
import { paste, PasteQuestions } from "./Paste.tsx";
import { matchingChoices, Picker, withChoice } from "./Picker.tsx";
import { cellElement, drawn, showCell } from "./revogrid.ts";
import { active, activeColumn, activeRow, focusGrid, range, selectedColumns, selectedRows } from "./view.ts";

function editingKey(event: KeyboardEvent, current: Edit, input: HTMLTextAreaElement): boolean {
  const keys = shortcutOf(event);
  const choices = matchingChoices(current);
  const { highlighted } = current;
  if (keys === "Escape") return !(edit.value = undefined);
  if (keys === "Ctrl+Enter") return endEdit(true), true;
  if (keys === "Alt+Enter") {
    input.setRangeText("\n", input.selectionStart, input.selectionEnd, "end");
    return Boolean(edit.value = { ...current, text: input.value });
  }
  if (keys === "Alt+↓") return openPicker(), true;
  if (choices.length && (keys === "↓" || (keys === "↑" && highlighted !== undefined))) {
    const next = (highlighted ?? -1) + (keys === "↓" ? 1 : choices.length - 1);
    return Boolean(edit.value = { ...current, highlighted: next % choices.length });
  }
  const leaves = /^(Shift\+)?(Enter|Tab)$/.test(keys) || (current.start === undefined && /^[↑↓←→]$/.test(keys));
  if (!leaves) return false;
  if (highlighted !== undefined) edit.value = withChoice(current, choices[highlighted]);
  endEdit();
  return handleKey(event);
}

function openPicker(): void {
  beginEdit();
  requestAnimationFrame(() => document.querySelector<HTMLInputElement>(".picker input")?.showPicker());
}

function copy(event: ClipboardEvent): void {
  if (edit.value) return;
  event.preventDefault();
  const block = selectedRows.value.map((_, row) =>
    selectedColumns.value.map(({ role }, n) =>
      clipboardTextAt({ x: range.value.x + n, y: range.value.y + row }) || (role === "when" ? ANY : "")
    )
  );
  writeBlock(block, event.clipboardData!);
  if (event.type === "cut") atSelection(clear);
}

function onPaste(event: ClipboardEvent): void {
  if (edit.value) return;
  event.preventDefault();
  const text = event.clipboardData!.getData("text/plain");
  if (text && !page.readonly) atSelection(() => paste(readBlock(text, event.clipboardData!.getData("text/html"))));
}

function spoken(): string {
  const { title, type, id } = activeColumn.value;
  const row = activeRow.value;
  if (!row) return `New rule, ${title}`;
  const text = display(textAt(active.value), type).text || "blank";
  return `Rule ${row.index + 1}, ${title}: ${text}. ${tooltip(problemsOf(row.rule.id, id))}`;
}

export function CellInput() {
  const box = useRef<HTMLDivElement>(null);
  const input = useRef<HTMLTextAreaElement>(null);
  /** After Escape, Tab leaves the grid. */
  const released = useRef(false);
  const current = edit.value;
  const column = activeColumn.value;
  usePendingInput(Boolean(current));
  useLayoutEffect(() => {
    // The active cell may have been scrolled out of view.
    if (current) showCell(active.value);
  }, [Boolean(current)]);
  const isBlank = !page.readonly && isEmptyTable(table.value!);
  // Ctrl+V must work at once, also after the dialog that made the table has given the focus back.
  useEffect(() => void (isBlank && focusGrid()), [table.value!.id]);
  useLayoutEffect(() => place(box.current!), [active.value, drawn.value]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing) return;
    const keys = shortcutOf(event);
    const leaving = released.current && event.key === "Tab";
    if (event.key !== "Shift") released.current = keys === "Escape" && !edit.value;
    let handled = true;
    if (edit.value) handled = editingKey(event, edit.value, input.current!);
    else if (keys === "F2") beginEdit();
    else if (keys === "Alt+↓") openPicker();
    else handled = !leaving && handleKey(event);
    if (!handled) return;
    event.preventDefault();
    // The next key may come before the next render.
    if (input.current!.value !== (edit.value?.text ?? "")) input.current!.value = edit.value?.text ?? "";
  }
  function onFocusOut({ relatedTarget }: FocusEvent) {
    // Switching to another window blurs too, but the input stays the page's active element.
    const stays = box.current?.contains(relatedTarget as Node) || document.activeElement === input.current;
    if (!stays) endEdit();
  }

  const picks = !page.readonly && (column.type === "date" || choicesOf(column).length > 0);
  return (
    <>
      <PasteQuestions />
      {isBlank && (
        <p class="empty-table muted">
          Copy a table in Excel, with its headings, and paste it here. Or press “+ Condition” and type the rules.
        </p>
      )}
      <div ref={box} class={current ? "cell-box editing" : "cell-box"} onFocusOut={onFocusOut}>
        <textarea
          id="cell-input"
          ref={input}
          rows={current?.text.split("\n").length ?? 1}
          value={current?.text ?? ""}
          aria-label={spoken()}
          aria-describedby="grid-keys"
          aria-activedescendant={current?.highlighted === undefined ? undefined : `choice-${current.highlighted}`}
          aria-controls={current && matchingChoices(current).length ? "choices" : undefined}
          inputMode={current ? "text" : "none"}
          autocapitalize="off"
          spellcheck={column.role === "reason"}
          readOnly={page.readonly}
          data-own-undo={current && ""}
          onInput={({ currentTarget }) => edit.value = { text: currentTarget.value, start: edit.value?.start }}
          {...{ onKeyDown, onPaste, onCopy: copy, onCut: copy }}
        />
        {picks && !current && (
          <Button class="pick" tabIndex={-1} aria-label="Pick a value" onClick={openPicker}>▾</Button>
        )}
        {current && (
          <Picker
            edit={current}
            onPick={(picked, done) => {
              edit.value = picked;
              focusGrid();
              if (done) endEdit();
            }}
          />
        )}
      </div>
    </>
  );
}

function place(box: HTMLElement): void {
  const frame = box.parentElement!;
  const cell = cellElement(frame, active.peek())?.getBoundingClientRect();
  const shown = frame.querySelector(".rgCol .vertical-inner")?.getBoundingClientRect();
  const { left, top, right, bottom } = frame.getBoundingClientRect();
  const inView = cell && shown && cell.top >= shown.top - 1 && cell.top < bottom - 10 && cell.left < right;
  box.classList.toggle("away", !inView);
  if (!inView) return;
  box.classList.toggle("upward", bottom - cell.bottom < 220 && cell.top - top > bottom - cell.bottom);
  box.classList.toggle("leftward", right - cell.left < 320 && cell.right - left > right - cell.left);
  Object.assign(box.style, {
    left: `${cell.left - left}px`,
    top: `${cell.top - top}px`,
    width: `${Math.min(cell.width, right - cell.left)}px`,
  });
}
