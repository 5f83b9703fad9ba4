/** A decision table: the formula bar, the grid, and the selected rule in words. */

import { useLayoutEffect, useState } from "preact/hooks";
import { table } from "../model/store.ts";
import { LinkButton } from "../widgets/buttons.tsx";
import { Dialog } from "../widgets/Dialog.tsx";
import { Text } from "../widgets/fields.tsx";
import { ConditionDialog, ResultDialog } from "./ColumnDialog.tsx";
import { dialog } from "./commands.ts";
import { moveRules } from "./edits.ts";
import { ForEach } from "./ForEach.tsx";
import { FormulaBar } from "./FormulaBar.tsx";
import { Grid } from "./Grid.tsx";
import { Help } from "./Help.tsx";
import { HitPolicy } from "./HitPolicy.tsx";
import { Sentence } from "./Sentence.tsx";
import { SortQuestion } from "./Sort.tsx";
import * as view from "./view.ts";

export function TableView() {
  useLayoutEffect(() => () => void (dialog.value = undefined), []);
  return (
    <>
      <div class="table-bar">
        <FormulaBar />
        <HitPolicy />
        <ForEach />
      </div>
      <FilterNote />
      <Grid />
      <Sentence />
      <Dialogs />
      <SortQuestion />
    </>
  );
}

function FilterNote() {
  const { label } = view.filter.value;
  if (!label) return null;
  return (
    <p class="filter-note" role="status">
      Only rules {label}: {view.rows.value.length} of {table.value!.rules.length}.{" "}
      <LinkButton onClick={() => (view.showAll(), view.focusGrid())}>Show all</LinkButton>
    </p>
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
    <Dialog title="Move rules" action="Move" edits close={close} onSubmit={() => moveRules(Number(place) - 1)}>
      <Text caption="To rule number" type="number" min={1} required value={place} onChange={setPlace} />
    </Dialog>
  );
}
