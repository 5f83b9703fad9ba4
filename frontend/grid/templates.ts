/** How RevoGrid draws cells and headers. Its rows hold no data: the templates read the store. */

import { computed } from "@preact/signals";
import type { ColumnRegular, RowHeaders } from "@revolist/revogrid";
import { cellText, type Column, typeName } from "../model/columns.ts";
import { display } from "../model/display.ts";
import { isNumber } from "../model/parsed.ts";
import { columnMeasures, isNumeric } from "../model/resolve.ts";
import { doc, table } from "../model/store.ts";
import { countLabel, countWords, timesFired } from "./FiredCounts.tsx";
import { byRule, fired, problemsOf, tooltip, unreached, worstSeverity } from "./marks.ts";
import { columns, isFound, range, rows } from "./view.ts";

export const ROW_HEIGHT = 24;
const ROLES = { when: "When", then: "Then", reason: "Because" };

const classes = (...names: unknown[]) => Object.fromEntries(names.filter(Boolean).map((name) => [name, true]));
const startsGroup = (x: number) => x > 0 && columns.value[x - 1]?.role !== columns.value[x]?.role && "starts";

const measures = computed(() => table.value && columnMeasures(table.value, doc.value));
const measureOf = ({ id, type }: Column) => (isNumeric(type) || !type) && measures.value?.get(id) || {};

/** Such as "Then · EUR", or "When · text". */
function caption(column: Column): string {
  const kind = measureOf(column).unit || (column.type && typeName(column.type).toLowerCase());
  return ROLES[column.role] + (kind && ` · ${kind}`);
}

function displayOf(y: number, column: Column) {
  const row = rows.value[y];
  if (!row) return { text: column.id === columns.value[0].id ? "New rule…" : "", form: "blank" };
  const text = cellText(row.rule, column);
  if (column.role === "reason") return { text, form: "plain" };
  const shown = display(text, column.type, measureOf(column), column.role === "when");
  // A dash says that no result is meant, where a blank cell is unfinished.
  if (column.role === "then" && text === "-") return { ...shown, text: "nothing" };
  return shown.form === "blank" && column.role === "when" ? { ...shown, text: "any" } : shown;
}

/** Wide enough for the title and the first rules. */
export function naturalWidth(column: Column): number {
  const lengths = rows.value.slice(0, 50).map((_, y) => displayOf(y, column).text.length);
  const most = Math.max(column.title.length + 1, caption(column).length - 1, ...lengths);
  return column.role === "reason" ? 150 : Math.min(Math.max(104, most * 7.6 + 26), 300);
}

export function gridColumn(column: Column, x: number, size: number): ColumnRegular {
  const shared = () => [column.role, startsGroup(x), isNumeric(column.type) && "number"];
  return {
    prop: column.id,
    size,
    minSize: 60,
    columnProperties: () => ({
      "role": "columnheader",
      "aria-colindex": `${x + 1}`,
      "title": tooltip(problemsOf("", column.id)) || column.title,
      "class": classes(...shared(), worstSeverity(problemsOf("", column.id))),
    }),
    columnTemplate: (h) =>
      h("div", { class: "column-head" }, [h("small", {}, caption(column)), h("strong", {}, column.title)]),
    cellProperties({ rowIndex }) {
      const rule = rows.value[rowIndex]?.rule;
      const problems = rule ? problemsOf(rule.id, column.id) : [];
      const { text, form } = displayOf(rowIndex, column);
      const marks = rule && [
        fired.value.has(rule.id) && "fired",
        isFound(rule, column) && "found",
        column.role !== "reason" && !column.type && isNumber(cellText(rule, column)) && "number",
      ];
      return {
        "role": "gridcell",
        "aria-colindex": `${x + 1}`,
        "aria-invalid": String(worstSeverity(problems) === "error"),
        "title": tooltip(problems) || (text.length * 7 > size - 20 ? text : ""),
        "class": classes(...shared(), `is-${form}`, worstSeverity(problems), ...marks || []),
      };
    },
    cellTemplate: (h, { rowIndex }) => h("span", {}, displayOf(rowIndex, column).text.replaceAll("\n", " ↵ ")),
  };
}

function ruleMark(id: string): [string, string, string] {
  const problems = byRule.value.get(id);
  if (fired.value.has(id)) return ["fired", "▶", "This rule fired"];
  if (problems) return [worstSeverity(problems), "!", tooltip(problems)];
  return unreached.value.has(id) ? ["unreached", "○", "No test case reaches this rule"] : ["", "", ""];
}

export const rowHeaders: RowHeaders = {
  prop: "(number)",
  size: 58,
  cellProperties({ rowIndex }) {
    const [mark, , title] = ruleMark(rows.value[rowIndex]?.rule.id ?? "");
    return { title, class: classes(mark, range.value.y <= rowIndex && rowIndex <= range.value.y1 && "chosen") };
  },
  cellTemplate(h, { rowIndex }) {
    const row = rows.value[rowIndex];
    return h("span", { class: "rule-number" }, [
      h("b", {}, row ? ruleMark(row.rule.id)[1] : ""),
      row && timesFired.value && h("i", { title: countWords(row.rule.id) }, countLabel(row.rule.id)),
      h("span", {}, row ? `${row.index + 1}` : "+"),
    ]);
  },
};
