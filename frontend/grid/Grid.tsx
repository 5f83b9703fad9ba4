import { useLayoutEffect, useRef } from "preact/hooks";
import { showMenu } from "../widgets/Menu.tsx";
import { beginEdit, CellInput, endEdit } from "./CellInput.tsx";
import { columnCommands, editColumn, filterCommands, ruleCommands } from "./commands.ts";
import { cellElement, mountGrid } from "./revogrid.ts";
import { active, columns, focusGrid, range, rows, select } from "./view.ts";

/** What lies under the pointer. A header has only one of the two coordinates. */
function target(event: Event): { x?: number; y?: number } {
  const element = (event.target as Element).closest<HTMLElement>(".rgCell, .rgHeaderCell");
  const { rgcol, rgrow } = element?.dataset ?? {};
  return {
    x: rgcol && !element!.closest("revogr-row-headers") ? Number(rgcol) : undefined,
    y: rgrow ? Number(rgrow) : undefined,
  };
}

function onMouseDown(event: MouseEvent): void {
  endEdit();
  const { x, y } = target(event);
  const now = range.value;
  const inside = (x === undefined || (now.x <= x && x <= now.x1)) && (y === undefined || (now.y <= y && y <= now.y1));
  if (x !== undefined || y !== undefined) event.preventDefault();
  focusGrid();
  if ((event.target as Element).closest(".resizable") || (event.button === 2 && inside)) return;
  const from = event.shiftKey ? active.value : { x: x ?? 0, y: y ?? 0 };
  if (x !== undefined && y !== undefined) {
    if (event.button === 2) select({ x, y });
  } else if (y !== undefined) {
    select({ x: columns.value.length - 1, y: from.y }, { x: 0, y });
  } else if (x !== undefined) {
    select({ x: from.x, y: rows.value.length - 1 }, { x, y: 0 });
  }
}

/** RevoGrid leaves an event alone once its default is prevented, so a left click on a cell must reach it untouched. */
function beforeGrid(event: MouseEvent): void {
  const { x, y } = target(event);
  if (event.button !== 0 || x === undefined || y === undefined) return onMouseDown(event);
  endEdit();
  focusGrid();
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
      ? [columnCommands()]
      : [ruleCommands(), filterCommands().slice(0, 1), ...x === undefined && !byKey ? [] : [columnCommands()]];
    showMenu(groups, cell?.left ?? event.clientX, cell?.bottom ?? event.clientY);
  }

  return (
    <div class="grid" onContextMenu={onContextMenu}>
      <CellInput />
      <div
        class="grid-host"
        ref={host}
        onMouseDownCapture={beforeGrid}
        onTouchStartCapture={() => endEdit()}
        onDblClick={onDblClick}
      />
      <p id="grid-keys" hidden>
        Arrow keys move, typing or F2 edits, Shift+F10 opens the menu. Escape and then Tab leaves the table.
      </p>
    </div>
  );
}
