/** The list of requests, and its bar. */

import { remember } from "../session.ts";
import { onKeys } from "./keys.ts";
import { boxOf, byId, rowOf, rows } from "./page.ts";
import { current, focusRow, keepPosition } from "./position.ts";
import { keepFresh, type RefreshResult } from "./refresh.ts";
import { restoreTicks, saveTicks, tickable, tickAll, ticked } from "./ticks.ts";

const why = () => byId<HTMLInputElement>("why");

export function startList(): void {
  restoreTicks();
  showBar();
  keepPosition();
  keepFresh(showRefreshResult);
  onKeys({
    j: () => step(1),
    k: () => step(-1),
    x: () => boxOf(current())?.click(),
    a: () => withTicks(() => byId("approve")?.focus()),
    r: () => withTicks(() => (why()?.checkVisibility() ? why() : byId("reject"))?.focus()),
  });
  // A browser puts its own idea of the boxes back as late as this, and a page from its cache has older ticks.
  addEventListener("pageshow", () => {
    restoreTicks();
    showBar();
  });
  document.addEventListener("change", (event) => {
    if (!rowOf(event.target)) return;
    saveTicks();
    byId("changed")!.hidden = true;
    showBar();
  });
  document.addEventListener("click", onClick);
  document.addEventListener("keydown", (event) => {
    const row = rowOf(event.target);
    if (event.key === "Escape" && byId("several")!.contains(event.target as Node)) focusRow(current());
    if (event.key !== "Enter" || !row || event.target !== boxOf(row)) return;
    event.preventDefault();
    row.querySelector("a")!.click();
  });
  for (const type of ["input", "focus", "blur"]) why()?.addEventListener(type, showBar);
  byId("several")!.addEventListener("submit", () => remember("why", why()?.value));
}

function onClick({ target }: MouseEvent): void {
  const element = target as Element;
  if (element.id === "dismiss") byId("notices")!.remove();
  if (element.id === "tick-all" || element.id === "untick-all") {
    tickAll(element.id === "tick-all");
    if (element.id === "untick-all") why()!.value = "";
    showBar();
    byId(ticked().length ? "untick-all" : "tick-all")!.focus();
  }
  if (!element.closest("a, .tick") && getSelection()?.isCollapsed) rowOf(element)?.querySelector("a")?.click();
}

function step(by: number): void {
  const all = rows();
  const here = current();
  focusRow(here ? all[all.indexOf(here) + by] ?? here : all.find((row) => row.getBoundingClientRect().top >= 0));
}

/** With nothing ticked, a shortcut is about the row that has the focus. */
function withTicks(go: () => void): void {
  if (!ticked().length) boxOf(rowOf(document.activeElement))?.click();
  if (ticked().length) go();
}

function showBar(): void {
  const count = ticked().length;
  const open = rows().filter((row) => !row.classList.contains("ended")).length;
  const more = document.querySelector("#pager [rel=next]") ? " on this page" : "";
  byId("count")!.textContent = count ? `${count} ticked` : `${open} waiting${more}`;
  byId("several")!.classList.toggle("ticked", count > 0);
  const [approve, comment] = [byId<HTMLButtonElement>("approve"), why()];
  if (!approve || !comment) return;
  byId("tick-all")!.hidden = count === tickable().length;
  // Once a rejection is begun, no key leads to Approve.
  approve.disabled = comment.value !== "" || document.activeElement === comment;
}

function showRefreshResult({ unticked, withheld }: RefreshResult): void {
  saveTicks();
  showBar();
  if (unticked) {
    const notice = byId("changed")!;
    const what = unticked === 1 ? "A ticked request was" : `${unticked} ticked requests were`;
    notice.textContent = `${what} decided or amended by somebody else, and so unticked.`;
    notice.hidden = false;
  }
  const ended = "waiting" in byId("requests")!.dataset ? document.querySelectorAll("#requests tr.ended").length : 0;
  const link = byId("tidy")!;
  link.textContent = withheld ? `Show ${withheld} new` : `Clear ${ended} ended`;
  link.hidden = !withheld && !ended;
}
