import { useLayoutEffect, useRef } from "preact/hooks";
import { showMenu } from "../widgets/Menu.tsx";
import { beginEdit, endEdit } from "./cellEdit.ts";
import { CellInput } from "./CellInput.tsx";
import { columnCommands, editColumn, filterCommands, ruleCommands, sortCommands } from "./commands.ts";
import { startDrag } from "./dragRules.ts";
import { cellElement, mountGrid } from "./revogrid.ts";
import { active, columns, focusGrid, range, rowCount, rows, select } from "./view.ts";

/** What lies under the pointer. A header has only one of the two coordinates. */
function target(event: Event): { x?: number; y?: number } {
  const element = (event.target as Element).closest<HTMLElement>(".rgCell, .rgHeaderCell");
  const { rgcol, rgrow } = element?.dataset ?? {};
  return {
    x: rgcol && !element!.closest("revogr-row-headers") ? Number(rgcol) : undefined,
    y: rgrow ? Number(rgrow) : undefined,
  };
}

/** Runs before RevoGrid sees the press. It gets only a left one on a cell, from which a drag may start. */
function onMouseDown(event: MouseEvent): void {
  endEdit();
  focusGrid();
  const { x, y } = target(event);
  if ((x === undefined && y === undefined) || (event.target as Element).closest(".resizable")) return;
  if (x !== undefined && y !== undefined && event.button === 0) {
    // RevoGrid draws a new row or column before it counts it, and ignores a press there in between.
    return select(event.shiftKey ? active.value : { x, y }, { x, y });
  }
  event.preventDefault();
  const now = range.value;
  const last = { x: columns.value.length - 1, y: rows.value.length - 1 };
  const area = { x: x ?? 0, x1: x ?? last.x, y: y ?? 0, y1: y ?? last.y };
  const inside = now.x <= area.x && area.x1 <= now.x1 && now.y <= area.y && area.y1 <= now.y1;
  if (event.button === 2 && inside) return;
  const from = event.shiftKey ? active.value : area;
  select({ x: x === undefined ? 0 : from.x, y: y === undefined ? 0 : from.y }, { x: area.x1, y: area.y1 }, false);
}

function onDblClick(event: MouseEvent): void {
  const { x, y } = target(event);
  if (x === undefined) return;
  if (y === undefined) editColumn();
  else beginEdit();
}

export function Grid() {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => mountGrid(host.current!), []);

  function onContextMenu(event: MouseEvent) {
    if ((event.target as Element).closest(".editing")) return;
    event.preventDefault();
    const { x, y } = target(event);
    const byKey = (event.target as Element).id === "cell-input";
    const cell = byKey ? cellElement(host.current!, active.value)?.getBoundingClientRect() : undefined;
    const groups = y === undefined && x !== undefined
      ? [columnCommands(), sortCommands()]
      : [ruleCommands(), filterCommands().slice(0, 1), ...x === undefined && !byKey ? [] : [columnCommands()]];
    showMenu(groups, cell?.left ?? event.clientX, cell?.bottom ?? event.clientY);
  }

  return (
    <div class="grid" style={{ "--rows": rowCount.value }} onContextMenu={onContextMenu}>
      <CellInput />
      <div
        class="grid-host"
        ref={host}
        onPointerDown={startDrag}
        onMouseDownCapture={onMouseDown}
        onMouseUp={({ button }) => button === 0 && focusGrid()}
        onKeyDown={({ key }) => key !== "Tab" && key !== "Shift" && focusGrid()}
        onTouchStartCapture={() => endEdit()}
        onDblClick={onDblClick}
      />
      <p id="grid-keys" hidden>
        Arrow keys move, typing or F2 edits, Shift+F10 opens the menu. Escape and then Tab leaves the table.
      </p>
    </div>
  );
}
