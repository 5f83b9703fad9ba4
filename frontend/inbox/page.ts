/** The elements of the approver's pages. */

export const byId = <T extends HTMLElement>(id: string): T | null => document.getElementById(id) as T | null;
export const rows = (root: ParentNode = document): HTMLTableRowElement[] => [
  ...root.querySelectorAll<HTMLTableRowElement>("#requests tr[data-id]"),
];
export const rowOf = (target: unknown): HTMLTableRowElement | null =>
  target instanceof Element ? target.closest("tr[data-id]") : null;
export const boxOf = (row: Element | null): HTMLInputElement | null => row?.querySelector("input") ?? null;
