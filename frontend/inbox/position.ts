/** A person's place in the list: the request that has the focus, and how far down the window each request is. */

import { recall, remember } from "../session.ts";
import { byId, rowOf, rows } from "./page.ts";

interface Place {
  tops: [id: string, top: number][];
  current: string | null;
  scrolled: boolean;
}

const key = (): string => `place:${location.pathname}${location.search}`;
let currentId: string | null = null;

/** The row that had the focus last, which `j` and `k` go on from. */
export const current = (): HTMLTableRowElement | null => byId(`request-${currentId}`);

export function focusRow(row: HTMLElement | null | undefined): void {
  row?.querySelector("a")?.focus({ preventScroll: true });
  row?.scrollIntoView({ block: "nearest" });
}

export function keepPosition(): void {
  history.scrollRestoration = "manual";
  for (const type of ["focusin", "click"]) {
    document.addEventListener(type, (event) => currentId = rowOf(event.target)?.dataset.id ?? currentId);
  }
  addEventListener("pagehide", () => {
    const tops = rows().map((row): [string, number] => [row.dataset.id!, row.getBoundingClientRect().top]);
    remember(key(), { tops, current: currentId, scrolled: scrollY > 0 } satisfies Place);
  });
  const [{ type }] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const returning = type !== "navigate" || document.referrer.startsWith(`${location.origin}/approvals/`);
  const place = recall<Place>(key());
  if (place && returning) restore(place);
}

/** Where a request has left the list, the next one that is still there stands in for it. */
function restore({ tops, current, scrolled }: Place): void {
  const survivor = (index: number) =>
    [...tops.slice(index), ...tops.slice(0, index).reverse()].map(([id]) => byId(`request-${id}`)).find(Boolean);
  const focused = tops.findIndex(([id]) => id === current);
  const inSight = (top: number) => top >= 0 && top < innerHeight;
  const anchor = focused >= 0 && inSight(tops[focused][1]) ? focused : tops.findIndex(([, top]) => inSight(top));
  const row = anchor >= 0 && survivor(anchor);
  if (row && scrolled) {
    const target = scrollY + row.getBoundingClientRect().top - tops[anchor][1];
    // A list that has got shorter could not be scrolled as far.
    document.body.style.minHeight = `${target + innerHeight}px`;
    scrollTo(0, target);
  }
  if (focused >= 0) survivor(focused)?.querySelector("a")?.focus({ preventScroll: true });
}
