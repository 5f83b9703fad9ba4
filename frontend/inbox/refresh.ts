/**
 * Keeps the list up to date without moving a row, since a finger may be on its way to one. A request that has ended
 * stays in its place and says how, and new ones join at the end.
 */

import { boxOf, byId, rows } from "./page.ts";

const EVERY_MS = 4000;
const PATIENCE_MS = 10_000;

export interface RefreshResult {
  /** How many ticks were taken off, because their requests changed. */
  unticked: number;
  /** How many new requests belong at the top, and so are not shown. */
  withheld: number;
}

export function keepFresh(onRefresh: (news: RefreshResult) => void): void {
  let freshAt = new Date();
  let timer: ReturnType<typeof setTimeout>;
  let busy = false;

  async function refresh(): Promise<void> {
    if (busy) return;
    clearTimeout(timer);
    busy = true;
    const answer = document.hidden ? null : await ask();
    busy = false;
    timer = setTimeout(refresh, EVERY_MS);
    if (answer instanceof Document) {
      freshAt = new Date();
      byId("stale")!.hidden = true;
      onRefresh(merge(answer));
    } else if (answer) showStale(answer, freshAt);
  }

  timer = setTimeout(refresh, EVERY_MS);
  for (const type of ["online", "offline"]) addEventListener(type, refresh);
  document.addEventListener("visibilitychange", refresh);
}

type FetchError = "unreachable" | "signed out";

async function ask(): Promise<Document | FetchError> {
  const watched = rows().filter((row) => !row.classList.contains("ended"));
  try {
    const response = await fetch(location.href, {
      headers: { "Rulewright-Shown": watched.map((row) => row.dataset.id).join(" ") || "none" },
      redirect: "manual",
      cache: "no-store",
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (response.type === "opaqueredirect" || response.status === 403) return "signed out";
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    return response.ok && page.getElementById("requests") ? page : "unreachable";
  } catch {
    return "unreachable";
  }
}

function showStale(error: FetchError, since: Date): void {
  const notice = byId("stale")!;
  if (!notice.hidden && notice.dataset.error === error) return;
  const time = since.toLocaleTimeString([], { timeStyle: "short" });
  const stale = `This list is stale: it has not been updated since ${time}.`;
  const link = Object.assign(document.createElement("a"), { href: location.href, textContent: "Sign in again" });
  if (error === "signed out") notice.replaceChildren(`You are signed out. ${stale} `, link);
  else notice.replaceChildren(`You are offline, or the server is away. ${stale}`);
  notice.dataset.error = error;
  notice.hidden = false;
}

function merge(page: Document): RefreshResult {
  const list = byId("requests")!;
  const fresh = new Map(rows(page).map((row) => [row.id, row]));
  const shown = rows();
  if (!shown.length) {
    if (fresh.size) list.replaceChildren(...page.getElementById("requests")!.children);
    return { unticked: 0, withheld: 0 };
  }
  let unticked = 0;
  for (const row of shown) {
    const wasTicked = boxOf(row)?.checked;
    const next = fresh.get(row.id);
    fresh.delete(row.id);
    if (next) update(row, next);
    else if (!row.classList.contains("ended")) markMoved(row);
    if (wasTicked && !boxOf(row)!.checked) unticked++;
  }
  if (!("waiting" in list.dataset)) return { unticked, withheld: fresh.size };
  list.querySelector("tbody")!.append(...fresh.values());
  copy(byId("pager")!, page.getElementById("pager")!);
  return { unticked, withheld: 0 };
}

/** The link and the box stay the same elements, so the focus and a tap that has begun stay with them. */
function update(row: HTMLElement, next: HTMLElement): void {
  row.className = next.className;
  for (const part of ["a", ".gets", ".why", ".when"]) copy(row.querySelector(part)!, next.querySelector(part)!);
  const [box, nextBox] = [boxOf(row), boxOf(next)];
  if (!box || !nextBox) return;
  if (box.value !== nextBox.value) box.checked = false;
  box.value = nextBox.value;
  box.ariaLabel = nextBox.ariaLabel;
  box.parentElement!.title = nextBox.parentElement!.title;
  setDisabled(row, nextBox.disabled);
}

function markMoved(row: HTMLElement): void {
  row.className = "ended";
  row.querySelector(".why")!.textContent = "Moved to another queue";
  setDisabled(row, true);
}

function setDisabled(row: HTMLElement, disabled: boolean): void {
  const box = boxOf(row);
  if (!box) return;
  if (disabled && document.activeElement === box) row.querySelector("a")!.focus({ preventScroll: true });
  box.checked &&= !disabled;
  box.disabled = disabled;
}

function copy(to: Element, from: Element): void {
  if (to.innerHTML !== from.innerHTML) to.replaceChildren(...from.childNodes);
}
