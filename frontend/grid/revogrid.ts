/** Binds RevoGrid to the store. It draws, scrolls and follows the mouse; the data, keys and clipboard are ours. */

import { computed, effect, signal, untracked } from "@preact/signals";
import { defineCustomElements, setNonce } from "@revolist/revogrid/loader";
import type {} from "@revolist/revogrid";
import { parsedVersion } from "../model/parsed.ts";
import { type Point, type Range, selection } from "../model/store.ts";
import { nonce, page } from "../sync/server.ts";
import { fill } from "./edits.ts";
import { timesFired } from "./FiredCounts.tsx";
import { byRule, fired, unreached } from "./marks.ts";
import { gridColumn, naturalWidth, ROW_HEIGHT, rowHeaders } from "./templates.ts";
import { active, columns, head, range, rowCount, rows, search, select } from "./view.ts";

setNonce(nonce);
defineCustomElements();

const PREVENTED = ["beforekeydown", "beforeeditstart", "beforefocuslost", "beforescrollintoview", "beforerangeedit"];
const headerWidth = computed(() => rowHeaders.size! + (timesFired.value ? 50 : 0));
const widths = new Map<string, number>();
const layout = computed(() => JSON.stringify(columns.value));

/** Counts the times that cells were drawn or scrolled, so that the cell's input can follow. */
export const drawn = signal(0);

export function cellElement(host: Element, { x, y }: Point): Element | null {
  return host.querySelector(`revogr-data[col-type=rgCol][type=rgRow] .rgCell[data-rgrow="${y}"][data-rgcol="${x}"]`);
}

export function mountGrid(host: HTMLElement): () => void {
  const grid = Object.assign(document.createElement("revo-grid"), {
    rowSize: ROW_HEIGHT,
    rowHeaders,
    range: true,
    readonly: page.readonly,
    useClipboard: false,
    filter: false,
    exporting: false,
    canMoveColumns: false,
    canDrag: false,
    // Its mark covers a corner of the cells, so the credit stands under Help.
    hideAttribution: true,
    // Its roles span the separate row header and a link, which no screen reader can follow. `describe` sets ours.
    accessible: false,
  });
  const on = <T>(name: string, act: (detail: T, event: Event) => void) =>
    grid.addEventListener(name, (event) => act((event as CustomEvent<T>).detail, event));
  const renders = signal(0);
  const ready = computed(() => renders.value > 0);
  /** Whether the outline of a range that is being dragged is on show. */
  const outlining = signal(false);
  const room = signal(host.clientWidth);
  const sizes = new ResizeObserver(() => room.value = host.clientWidth);

  for (const name of PREVENTED) on(name, (_, event) => event.preventDefault());
  on<{ focus: Point }>("focuscell", ({ focus }) => select(focus));
  on<Range>("setrange", selectRange);
  on("settemprange", (outline) => outlining.value = Boolean(outline));
  for (const name of ["focuscell", "setrange"]) on(name, () => outlining.value = false);
  on<{ oldRange: Range; newRange: Range }>("beforeautofill", ({ oldRange, newRange }, event) => {
    event.preventDefault();
    fill(oldRange, newRange);
    selectRange(newRange);
  });
  on<Record<number, { prop: string; size: number }>>("aftercolumnresize", (resized) => {
    for (const { prop, size } of Object.values(resized)) widths.set(prop, size);
  });
  on<{ node: { $attrs$: object }; item: { itemIndex: number } }>("beforerowrender", ({ node, item }) => {
    Object.assign(node.$attrs$, { "role": "row", "aria-rowindex": item.itemIndex + 2 });
  });
  on("aftergridrender", () => renders.value++);
  for (const name of ["afterrender", "afterheaderrender"]) on(name, () => (describe(grid), drawn.value++));
  on("viewportscroll", () => drawn.value++);

  const stops = [
    effect(() => void (grid.rowHeaders = { ...rowHeaders, size: headerWidth.value })),
    effect(() => {
      layout.value;
      const spare = room.value - headerWidth.value - 18;
      untracked(() => grid.columns = gridColumns(spare));
    }),
    effect(() => void (grid.source = Array.from({ length: rowCount.value }, () => ({})))),
    effect(() => {
      [rows.value, byRule.value, fired.value, unreached.value, timesFired.value, search.value, range.value];
      parsedVersion.value;
      if (ready.value) untracked(() => grid.refresh("rgRow"));
    }),
    effect(() => {
      byRule.value;
      if (ready.value) untracked(() => grid.updateColumns(grid.columns as never));
    }),
    effect(() => {
      // RevoGrid crops its focus to the rows and columns that it has drawn, so it is set again after new ones.
      // Setting it wipes the outline, so a reply that comes in the middle of a drag must not.
      if (renders.value && !outlining.value) grid.setCellsFocus(active.value, head.value);
    }),
    effect(() => {
      if (ready.value && !selection.value.still) untracked(() => showCell(head.value));
    }),
  ];
  host.append(grid);
  sizes.observe(host);
  return () => {
    stops.forEach((stop) => stop());
    sizes.disconnect();
    grid.remove();
  };
}

/** RevoGrid gives a range by its corners. The active cell stays where the drag began. */
function selectRange({ x, y, x1, y1 }: Range): void {
  const from = { x: active.value.x === x1 ? x1 : x, y: active.value.y === y1 ? y1 : y };
  select(from, { x: x + x1 - from.x, y: y + y1 - from.y });
}

/** The reason takes the width that is left. */
function gridColumns(spare: number) {
  return columns.value.map((column, x) => {
    const natural = naturalWidth(column);
    const size = widths.get(column.id) ??
      (column.role === "reason" ? (spare < natural ? 2 * natural : spare) : natural);
    spare -= size;
    return gridColumn(column, x, size);
  });
}

export function showCell({ x, y }: Point): void {
  const grid = document.querySelector("revo-grid");
  const across = grid?.querySelector("revogr-viewport-scroll.rgCol");
  const down = across?.querySelector(".vertical-inner");
  if (!grid || !across || !down?.clientHeight) return;
  const sizes = (grid.columns as { prop: string; size: number }[]).map(({ prop, size }) => widths.get(prop) ?? size);
  const left = sizes.slice(0, x).reduce((sum, size) => sum + size, 0);
  const nearest = (start: number, size: number, scrolled: number, shown: number) =>
    Math.min(start, Math.max(scrolled, start + size - shown));
  grid.scrollToCoordinate({
    x: nearest(left, sizes[x], across.scrollLeft, across.clientWidth),
    y: nearest(y * ROW_HEIGHT, ROW_HEIGHT, down.scrollTop, down.clientHeight),
  });
}

function describe(grid: HTMLElement): void {
  const set = (selector: string, attributes: Record<string, string | number>) => {
    for (const element of grid.querySelectorAll(selector)) {
      for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
    }
  };
  set("revogr-row-headers", { "aria-hidden": "true" });
  set("revogr-viewport-scroll.rgCol", {
    "role": "grid",
    "aria-label": "Rules",
    "tabindex": 0,
    "aria-rowcount": rowCount.peek() + 1,
    "aria-colcount": columns.peek().length,
  });
  set(".rgCol .vertical-inner", { "role": "rowgroup", "tabindex": 0 });
  set(".rgCol .actual-rgRow", { "role": "row", "aria-rowindex": 1 });
}
