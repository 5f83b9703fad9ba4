/**
 * The keyboard, while no cell is being edited. It follows Excel.
 *
 * RevoGrid's own handling moves the focus after a delay and drops the move if a letter comes first, so a quick typist's
 * text would land in the wrong cell.
 */

import { atSelection, type Point } from "../model/store.ts";
import { columnCommands, ruleCommands } from "./commands.ts";
import { clear } from "./edits.ts";
import { active, columns, head, range, rowCount, rows, select } from "./view.ts";

const PAGE = 15;
const ARROWS: Record<string, string> = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→" };

/** The key press as the menus spell it, such as "Ctrl+Shift+D". */
export function shortcutOf({ ctrlKey, metaKey, altKey, shiftKey, key }: KeyboardEvent): string {
  const name = ARROWS[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  return [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift", name].filter(Boolean).join("+");
}

/** Where a run of Tab presses began and where it has got to. Enter goes on below its beginning. */
let run: { from: number; at: Point } | undefined;

function runStart(): number {
  const { x, y } = active.value;
  return run?.at.x === x && run.at.y === y ? run.from : x;
}

/** Acts on a key press, and tells whether it did. */
export function handleKey(event: KeyboardEvent): boolean {
  const keys = shortcutOf(event);
  const command = [...ruleCommands(), ...columnCommands()].find((command) => command.keys === keys);
  if (command) return !command.disabled && atSelection(command.run), true;
  const { x, y } = active.value;
  const last = { x: columns.value.length - 1, y: Math.max(0, rows.value.length - 1) };
  switch (keys) {
    case "Delete":
    case "Backspace":
      return atSelection(clear), true;
    case "Ctrl+A":
      return select({ x: 0, y: 0 }, last, false), true;
    case "Shift+ ":
      return select({ x: 0, y: range.value.y }, { x: last.x, y: range.value.y1 }, false), true;
    case "Ctrl+ ":
      return select({ x: range.value.x, y: 0 }, { x: range.value.x1, y: last.y }, false), true;
    case "Enter":
      return select({ x: runStart(), y: y + 1 }), true;
    case "Shift+Enter":
      return select({ x, y: y - 1 }), true;
    case "Tab":
    case "Shift+Tab":
      return tab(event.shiftKey ? -1 : 1);
  }
  const to = destination(keys.replace("Shift+", ""), event.shiftKey ? head.value : active.value, last);
  if (to) select(event.shiftKey ? active.value : to, to);
  return Boolean(to);
}

/** Past the first or the last cell, Tab leaves the grid. */
function tab(step: number): boolean {
  const width = columns.value.length;
  const next = active.value.y * width + active.value.x + step;
  if (next < 0 || next >= width * rowCount.value) return false;
  const at = { x: next % width, y: Math.floor(next / width) };
  run = { from: at.y === active.value.y ? runStart() : at.x, at };
  select(at);
  return true;
}

function destination(keys: string, { x, y }: Point, last: Point): Point | undefined {
  return {
    "↑": { x, y: y - 1 },
    "↓": { x, y: y + 1 },
    "←": { x: x - 1, y },
    "→": { x: x + 1, y },
    "Ctrl+↑": { x, y: 0 },
    "Ctrl+↓": { x, y: last.y },
    "Ctrl+←": { x: 0, y },
    "Ctrl+→": { x: last.x, y },
    "Home": { x: 0, y },
    "End": { x: last.x, y },
    "Ctrl+Home": { x: 0, y: 0 },
    "Ctrl+End": last,
    "PageUp": { x, y: y - PAGE },
    "PageDown": { x, y: y + PAGE },
  }[keys];
}
