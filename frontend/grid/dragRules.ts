/** Moving rules by dragging their numbers. */

import { notice } from "../model/store.ts";
import { page } from "../sync/server.ts";
import { moveRules } from "./edits.ts";
import { showCell } from "./revogrid.ts";
import { ROW_HEIGHT } from "./templates.ts";
import { active, columns, filter, range, rows, select } from "./view.ts";

/** How far the pointer goes before a click becomes a drag. */
const SLACK = 6;
const SCROLL_MS = 50;

/** A finger scrolls the table instead. */
export function startDrag(down: PointerEvent): void {
  const number = (down.target as Element).closest<HTMLElement>("revogr-row-headers .rgCell");
  const y = Number(number?.dataset.rgrow);
  if (page.readonly || down.button || down.shiftKey || down.pointerType === "touch" || !rows.value[y]) return;
  // Read now, since the press is about to select this rule alone.
  const { y: top, y1: bottom } = range.value;
  const taken = top <= y && y <= bottom ? rows.value.slice(top, bottom + 1) : [rows.value[y]];
  const ids = new Set(taken.map(({ rule }) => rule.id));
  const grid = number!.closest<HTMLElement>(".grid")!;
  const stop = new AbortController();
  const options = { signal: stop.signal, capture: true };
  let pointer = down.clientY;
  let dragging = false;

  const scrolling = setInterval(() => {
    if (!dragging) return;
    const { gap, beyond } = gapAt(grid, pointer);
    if (beyond) showCell({ x: active.value.x, y: Math.max(0, Math.min(gap + beyond, rows.value.length)) });
    showGap();
  }, SCROLL_MS);

  function showGap() {
    grid.classList.add("dragging");
    grid.style.setProperty("--gap-top", `${gapAt(grid, pointer).top}px`);
  }
  function end() {
    stop.abort();
    clearInterval(scrolling);
    grid.classList.remove("dragging");
  }
  addEventListener("pointermove", ({ clientY }) => {
    pointer = clientY;
    if (!dragging && Math.abs(pointer - down.clientY) < SLACK) return;
    if (filter.value.hidden.size) {
      notice.value = "Show all rules before you move any, so that none passes a hidden one.";
      return end();
    }
    if (!dragging) selectRules(ids);
    dragging = true;
    showGap();
  }, options);
  addEventListener("pointerup", () => {
    end();
    if (dragging && grid.isConnected) drop(ids, gapAt(grid, pointer).gap);
  }, options);
  addEventListener("pointercancel", end, options);
  addEventListener("keydown", ({ key }) => key === "Escape" && end(), options);
}

/** The gap in view that is nearest to the pointer, as the number of rules above it. Outside, `beyond` counts rows. */
function gapAt(grid: HTMLElement, pointer: number): { gap: number; top: number; beyond: number } {
  const body = grid.querySelector(".rgCol .vertical-inner")!;
  const { top, bottom } = body.getBoundingClientRect();
  const within = Math.max(top, Math.min(pointer, bottom));
  const gap = Math.min(Math.round((within - top + body.scrollTop) / ROW_HEIGHT), rows.value.length);
  const line = Math.max(top, Math.min(top + gap * ROW_HEIGHT - body.scrollTop, bottom));
  const beyond = Math.sign(pointer - within) * Math.ceil(Math.abs(pointer - within) / 8);
  return { gap, top: line - grid.getBoundingClientRect().top, beyond };
}

/** Selects these rules, unless a colleague's change has parted them. */
function selectRules(ids: Set<string>): boolean {
  const found = rows.value.filter(({ rule }) => ids.has(rule.id)).map(({ index }) => index);
  const together = found.length > 0 && found.at(-1)! - found[0] === found.length - 1;
  if (together) select({ x: 0, y: found[0] }, { x: columns.value.length - 1, y: found.at(-1)! }, false);
  return together;
}

function drop(ids: Set<string>, gap: number): void {
  if (!selectRules(ids)) {
    notice.value = "Someone changed these rules meanwhile, so they were not moved.";
    return;
  }
  moveRules(rows.value.slice(0, gap).filter(({ rule }) => !ids.has(rule.id)).length);
}
