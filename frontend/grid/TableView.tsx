/** A decision table: its toolbar, the formula bar, the grid, and the selected rule in words. */

import { useLayoutEffect, useState } from "preact/hooks";
import { TYPED } from "../model/display.ts";
import { tableToWire } from "../model/document.ts";
import { decision, names, notice, table } from "../model/store.ts";
import type { Problem } from "../sync/report.ts";
import { page } from "../sync/server.ts";
import { Dialog } from "../widgets/Dialog.tsx";
import { Faults, Field } from "../widgets/fields.tsx";
import { useReply } from "../widgets/hooks.ts";
import { MenuButton } from "../widgets/Menu.tsx";
import { ConditionDialog, ResultDialog } from "./ColumnDialog.tsx";
import { addColumn, columnCommands, dialog, filterCommands, ruleCommands } from "./commands.ts";
import { CountsToggle, countWords } from "./counts.tsx";
import { addRule, moveRules } from "./edits.ts";
import { FormulaBar } from "./FormulaBar.tsx";
import { Grid } from "./Grid.tsx";
import { Help } from "./Help.tsx";
import { HitPolicy } from "./HitPolicy.tsx";
import { problemsOf, unreached } from "./marks.ts";
import * as view from "./view.ts";

export function TableView() {
  useLayoutEffect(() => () => void (dialog.value = undefined), []);
  return (
    <>
      <HitPolicy />
      <Toolbar />
      <FilterNote />
      <FormulaBar />
      <Grid />
      <Sentence />
      <Dialogs />
    </>
  );
}

function Toolbar() {
  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Escape") view.focusGrid();
    if (event.key !== "Enter") return;
    notice.value = view.findNext(event.shiftKey ? -1 : 1) ? "" : `No cell contains “${view.search.value}”.`;
  }
  return (
    <div class="toolbar">
      {!page.readonly && (
        <>
          <button type="button" class="tool" onClick={() => (addRule("end"), view.focusGrid())}>+ Rule</button>
          <button type="button" class="tool" onClick={() => (view.focusGrid(), addColumn("when"))}>+ Condition</button>
          <button type="button" class="tool" onClick={() => (view.focusGrid(), addColumn("then"))}>+ Result</button>
          <MenuButton label="Rule" groups={() => [ruleCommands()]} />
        </>
      )}
      <MenuButton label="Column" groups={() => [columnCommands()]} />
      <MenuButton label="Filter" groups={() => [filterCommands()]} />
      <CountsToggle />
      <button type="button" class="tool" onClick={() => dialog.value = { kind: "help" }}>Help</button>
      <input
        id="find"
        type="search"
        class="push"
        aria-label="Find in the table"
        placeholder="Find"
        data-own-undo=""
        value={view.search.value}
        onInput={(event) => view.search.value = event.currentTarget.value}
        onKeyDown={onKeyDown}
      />
    </div>
  );
}

function FilterNote() {
  const { label } = view.filter.value;
  if (!label) return null;
  return (
    <p class="filter-note" role="status">
      Only rules {label}: {view.rows.value.length} of {table.value!.rules.length}.{" "}
      <button type="button" class="link" onClick={() => (view.showAll(), view.focusGrid())}>Show all</button>
    </p>
  );
}

/** Typing that could not be read is kept as a text. Why it could not be read tells more than that it is a text. */
function useCellProblems(): Problem[] {
  const rule = view.activeRow.value?.rule;
  const { id, role, type, title } = view.activeColumn.value;
  const problems = rule ? problemsOf(rule.id, id) : [];
  const text = problems[0]?.code === "type_mismatch" ? /^"([^"\\]*)"$/.exec(rule!.cells[id])?.[1] : undefined;
  const item = { text, type, kind: role === "when" ? "test" : "value" };
  const reply = useReply<{ error?: string }>(
    "preview",
    text && { item, subject: title, names: names.value } || undefined,
    0,
  );
  return reply?.error ? [{ ...problems[0], message: reply.error, hint: "" }] : problems;
}

function Sentence() {
  const row = view.activeRow.value;
  const column = view.activeColumn.value.id;
  const settled = row && !Object.values(row.rule.cells).some((text) => text.startsWith(TYPED));
  const question = settled && {
    table: tableToWire({ ...table.value!, rules: [row.rule] }),
    name: decision.value!.name,
    names: names.value,
  };
  const reply = useReply<{ sentence: string }>("sentence", question || undefined, 80);
  // A rule can overlap with hundreds of others, which would push its sentence out of sight.
  const [first, ...more] = [...useCellProblems(), ...problemsOf("", column), ...row ? problemsOf(row.rule.id) : []];
  const problems = first
    ? [{ ...first, hint: first.hint + (more.length ? ` (${more.length} more under Problems)` : "") }]
    : [];
  return (
    <div class="sentence" tabIndex={0} role="group" aria-label="The selected rule in words">
      <Faults problems={problems} />
      {row
        ? (
          <p>
            <strong>Rule {row.index + 1}.</strong> <span id="sentence">{reply?.sentence}</span>{" "}
            <span class="muted">{row.rule.reason}</span>{" "}
            {unreached.value.has(row.rule.id) && <span class="badge">No test case reaches it</span>}{" "}
            {countWords(row.rule.id) && <span class="badge">{countWords(row.rule.id)}</span>}
          </p>
        )
        : (
          <p class="muted">
            {page.readonly ? "There are no rules." : "Type in this row, or paste rows from Excel, to add rules."}
          </p>
        )}
    </div>
  );
}

function Dialogs() {
  const open = dialog.value;
  const close = () => dialog.value = undefined;
  if (!open) return null;
  if (open.kind === "help") return <Help close={close} />;
  if (open.kind === "move") return <MoveDialog close={close} />;
  return open.role === "when"
    ? <ConditionDialog id={open.id} close={close} />
    : <ResultDialog id={open.id} close={close} />;
}

function MoveDialog({ close }: { close(): void }) {
  const [place, setPlace] = useState("1");
  return (
    <Dialog title="Move rules" action="Move" onCancel={close} onSubmit={() => (moveRules(Number(place) - 1), close())}>
      <Field label="To rule number">
        <input
          type="number"
          min={1}
          required
          value={place}
          onInput={(event) =>
            setPlace(event.currentTarget.value)}
        />
      </Field>
    </Dialog>
  );
}
