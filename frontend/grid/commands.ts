/** What can be done to rules and columns. The toolbar, the right-click menu and the keyboard all read these lists. */

import { signal } from "@preact/signals";
import { cellText } from "../model/columns.ts";
import { display } from "../model/display.ts";
import { isNumeric } from "../model/resolve.ts";
import { page } from "../sync/server.ts";
import type { Command } from "../widgets/Menu.tsx";
import * as edits from "./edits.ts";
import { byRule, unreached } from "./marks.ts";
import { sortRules } from "./Sort.tsx";
import * as view from "./view.ts";

/** The open dialog. A column without an id is a new one. */
export const dialog = signal<
  { kind: "column"; role: "when" | "then"; id?: string } | { kind: "move" } | { kind: "help" } | undefined
>(undefined);

function command(label: string, run: () => void, keys = "", possible: unknown = true): Command {
  return { label, keys, disabled: page.readonly || !possible, run: () => (view.focusGrid(), run()) };
}

export function ruleCommands(): Command[] {
  const count = view.selectedRows.value.length;
  const rules = count > 1 ? `${count} rules` : "rule";
  const movable = count && !view.filter.value.hidden.size;
  const { y } = view.range.value;
  return [
    command("Insert rule above", () => edits.addRule("above"), "Alt+Shift+Enter"),
    command("Insert rule below", () => edits.addRule("below"), "Alt+Enter"),
    command(`Duplicate ${rules}`, edits.duplicateRules, "Ctrl+Shift+D", count),
    command("Move up", () => edits.moveRules(y - 1), "Alt+Shift+↑", movable),
    command("Move down", () => edits.moveRules(y + 1), "Alt+Shift+↓", movable),
    command("Move to…", () => dialog.value = { kind: "move" }, "", movable),
    command("Fill down", edits.fillDown, "Ctrl+D"),
    command(`Delete ${rules}`, edits.deleteRules, "Ctrl+Delete", count),
  ];
}

export function editColumn(): void {
  const { role, id } = view.activeColumn.value;
  if (role !== "reason") dialog.value = { kind: "column", role, id };
}

export const addColumn = (role: "when" | "then") => dialog.value = { kind: "column", role };

export function columnCommands(): Command[] {
  const { x } = view.active.value;
  const { role } = view.activeColumn.value;
  const real = role !== "reason";
  const count = view.selectedColumns.value.filter((column) => column.role !== "reason").length;
  return [
    { ...command("Column settings…", editColumn), disabled: !real },
    command("Insert condition column…", () => addColumn("when")),
    command("Insert result column…", () => addColumn("then")),
    command("Duplicate column", edits.duplicateColumn, "", real),
    command("Move left", () => edits.moveColumn(-1), "Alt+Shift+←", view.columns.value[x - 1]?.role === role),
    command("Move right", () => edits.moveColumn(1), "Alt+Shift+→", view.columns.value[x + 1]?.role === role),
    command(count > 1 ? `Delete ${count} columns` : "Delete column", edits.deleteColumns, "", count),
  ];
}

export function sortCommands(): Command[] {
  const { title, type } = view.activeColumn.value;
  const [low, high] = isNumeric(type) || type.endsWith(" duration")
    ? ["smallest", "largest"]
    : /^(date|time)/.test(type)
    ? ["earliest", "latest"]
    : ["A", "Z"];
  const possible = view.rows.value.length > 1;
  return [
    command(`Sort by ${title}, ${low} to ${high}`, () => sortRules(false), "", possible),
    command(`Sort by ${title}, ${high} to ${low}`, () => sortRules(true), "", possible),
  ];
}

export function filterCommands(): Command[] {
  const column = view.activeColumn.value;
  const text = edits.textAt(view.active.value);
  const wanted = view.search.value.trim();
  const only = (what: string, keeps: Parameters<typeof view.showOnly>[1], possible: unknown): Command => ({
    label: `Only rules ${what}`,
    disabled: !possible,
    run: () => (view.showOnly(what, keeps), view.focusGrid()),
  });
  return [
    only(
      `with ${column.title}: ${display(text, column.type).text || "blank"}`,
      (rule) => cellText(rule, column) === text,
      view.activeRow.value,
    ),
    only(
      `that contain ${wanted ? `“${wanted}”` : "the text to find"}`,
      (rule) => view.columns.value.some((column) => view.isFound(rule, column)),
      wanted,
    ),
    only("with problems", (rule) => byRule.value.has(rule.id), byRule.value.keys().some(Boolean)),
    only("that no test reaches", (rule) => unreached.value.has(rule.id), unreached.value.size),
    { label: "All rules", run: view.showAll, disabled: !view.filter.value.label },
  ];
}
