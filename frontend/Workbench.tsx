/** The editor's frame: a toolbar, the open decision or the diagram, the decisions' tabs below it, and the panels. */

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ProblemBadge } from "./analysis/Finding.tsx";
import { DecisionView } from "./decisions/DecisionView.tsx";
import { Diagram } from "./decisions/Diagram.tsx";
import { DecisionSettings, EntryChoice, NewDecision } from "./decisions/dialogs.tsx";
import { TimeZone } from "./decisions/TimeZone.tsx";
import { TableTools } from "./grid/TableTools.tsx";
import { ROW_HEIGHT } from "./grid/templates.ts";
import { conflictPrompt, decision, doc, future, past, redo, table, undo } from "./model/store.ts";
import { openDecision, showsDiagram } from "./navigation.ts";
import { PanelBody, PanelTabs } from "./panels/Panels.tsx";
import { panel, trial } from "./panels/trial.ts";
import { ConflictDialog } from "./sync/ConflictDialog.tsx";
import { checked, report } from "./sync/report.ts";
import { page } from "./sync/server.ts";
import { Notices, SaveStatus } from "./sync/Status.tsx";
import { showTab } from "./tabs.ts";
import { Button, ToolButton } from "./widgets/buttons.tsx";
import { Menu } from "./widgets/Menu.tsx";

export function Workbench() {
  return (
    <div class={panel.value ? "workbench with-panel" : "workbench"} style={{ "--row": `${ROW_HEIGHT}px` }}>
      <Toolbar />
      <Sheet />
      <Decisions />
      <PanelTabs />
      <PanelBody />
      <Notices />
      <Menu />
      {conflictPrompt.value && <ConflictDialog conflictPrompt={conflictPrompt.value} />}
    </div>
  );
}

function Toolbar() {
  const several = doc.value.decisions.length > 1;
  return (
    <div class="toolbar">
      {!page.readonly && (
        <div class="tools">
          <Step label="Undo" keys="Ctrl+Z" possible={past.value.length > 0} onClick={undo} />
          <Step label="Redo" keys="Ctrl+Y" possible={future.value.length > 0} onClick={redo} />
        </div>
      )}
      {showsDiagram.value ? several && <EntryChoice /> : table.value && <TableTools />}
    </div>
  );
}

function Step({ label, keys, possible, onClick }: { label: string; keys: string; possible: boolean; onClick(): void }) {
  return (
    <Button
      class={`tool ${label.toLowerCase()}`}
      aria-label={label}
      title={`${label} (${keys})`}
      disabled={!possible}
      onClick={onClick}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d="M5.5 3 2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H6" />
      </svg>
    </Button>
  );
}

function Sheet() {
  const open = showsDiagram.value ? undefined : decision.value;
  return (
    <section class="sheet" aria-label={open?.name ?? "Diagram"}>
      {!doc.value.decisions.length && <p class="logic muted">There is no decision yet. Press + to add one.</p>}
      {open ? <DecisionView key={open.id} decision={open} /> : <Diagram />}
    </section>
  );
}

function Decisions() {
  const [dialog, setDialog] = useState("");
  const close = () => setDialog("");
  const open = showsDiagram.value ? undefined : decision.value;
  const tabs = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => showTab(tabs.current!), [open?.id]);
  const undecided = doc.value.decisions.length > 1 && checked.value && !report.value.entry;
  return (
    <div class="decision-bar">
      <div class="decision-tabs" role="group" aria-label="Decisions" ref={tabs}>
        <Button aria-pressed={!open} onClick={() => showsDiagram.value = true}>Diagram</Button>
        {doc.value.decisions.map(({ id, name }) => (
          <Button
            key={id}
            aria-pressed={id === open?.id}
            onClick={() => openDecision(id)}
          >
            {trial.value?.rules.some((rule) => rule.decision === id) && <span class="fired" aria-hidden="true">▶</span>}
            {name}
            <ProblemBadge at={(place) => place.decision === id} />
          </Button>
        ))}
      </div>
      {!page.readonly && (
        <ToolButton
          aria-label="Add a decision"
          title="Add a decision"
          onClick={() => setDialog("new")}
        >
          +
        </ToolButton>
      )}
      <div class="row push">
        <SaveStatus />
        {open && undecided && <EntryChoice />}
        {open && <ToolButton onClick={() => setDialog("settings")}>Name and links…</ToolButton>}
        <TimeZone />
      </div>
      {dialog === "new" && <NewDecision close={close} />}
      {dialog === "settings" && open && <DecisionSettings decision={open} close={close} />}
    </div>
  );
}
