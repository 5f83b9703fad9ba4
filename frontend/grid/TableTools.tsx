/** What the toolbar holds while a table is open. */

import { notice } from "../model/store.ts";
import { page } from "../sync/server.ts";
import { ToolButton } from "../widgets/buttons.tsx";
import { MenuButton } from "../widgets/Menu.tsx";
import { addColumn, columnCommands, dialog, filterCommands, ruleCommands, sortCommands } from "./commands.ts";
import { addRule } from "./edits.ts";
import { CountsToggle } from "./FiredCounts.tsx";
import * as view from "./view.ts";

export function TableTools() {
  return (
    <>
      {!page.readonly && (
        <div class="tools">
          <ToolButton onClick={() => (addRule("end"), view.focusGrid())}>+ Rule</ToolButton>
          <ToolButton onClick={() => (view.focusGrid(), addColumn("when"))}>+ Condition</ToolButton>
          <ToolButton onClick={() => (view.focusGrid(), addColumn("then"))}>+ Result</ToolButton>
        </div>
      )}
      <div class="tools">
        {!page.readonly && <MenuButton label="Rule" groups={() => [ruleCommands()]} />}
        <MenuButton label="Column" groups={() => [columnCommands()]} />
        {!page.readonly && <MenuButton label="Sort" groups={() => [sortCommands()]} />}
        <MenuButton label="Filter" groups={() => [filterCommands()]} />
      </div>
      <CountsToggle />
      <ToolButton onClick={() => dialog.value = { kind: "help" }}>Help</ToolButton>
      <Find />
    </>
  );
}

function Find() {
  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Escape") view.focusGrid();
    if (event.key !== "Enter") return;
    notice.value = view.findNext(event.shiftKey ? -1 : 1) ? "" : `No cell contains “${view.search.value}”.`;
  }
  return (
    <input
      id="find"
      type="search"
      aria-label="Find in the table"
      placeholder="Find"
      data-own-undo=""
      value={view.search.value}
      onInput={(event) => view.search.value = event.currentTarget.value}
      onKeyDown={onKeyDown}
    />
  );
}
