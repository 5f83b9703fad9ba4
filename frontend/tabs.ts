/** Scrolls a row of tabs sideways until its current one is in the middle. The page itself stays where it is. */
export function showTab(row: Element): void {
  const tab = row.querySelector("[aria-current], [aria-pressed=true]")?.getBoundingClientRect();
  const { left, right } = row.getBoundingClientRect();
  if (tab && (tab.left < left || tab.right > right)) row.scrollLeft += (tab.left + tab.right - left - right) / 2;
}
