/** The approver's pages: keyboard shortcuts, and an inbox that refreshes without losing what is ticked. */

const all = <T extends HTMLElement>(selector: string): T[] => [...document.querySelectorAll<T>(selector)];
const current = (): HTMLElement | null => document.activeElement?.closest(".request") ?? null;

function step(by: number): void {
  const requests = all(".request");
  const here = current();
  const next = requests[here ? requests.indexOf(here) + by : 0];
  next?.querySelector("a")?.focus();
}

// No key decides by itself: `a` and `r` only go to where Enter, or a comment and Enter, does.
const shortcuts: Record<string, () => void> = {
  j: () => step(1),
  k: () => step(-1),
  x: () => current()?.querySelector("input")?.click(),
  a: () => all("button[value=approve]")[0]?.focus(),
  r: () => all("textarea[name=comment]")[0]?.focus(),
};

document.addEventListener("keydown", (event) => {
  const typing = (event.target as Element).matches("textarea, select, input:not([type=checkbox])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(shortcuts, event.key)) return;
  event.preventDefault();
  shortcuts[event.key]();
});

document.addEventListener("click", (event) => {
  const button = (event.target as Element).closest<HTMLButtonElement>("button[name=verdict]");
  const comment = button?.form?.querySelector("textarea");
  if (button && comment) comment.required = "needsComment" in button.dataset;
  if ((event.target as Element).id === "tick-all") {
    all<HTMLInputElement>("[name=chosen]").forEach((box) => box.checked = true);
  }
});

document.addEventListener("htmx:beforeSwap", (event) => {
  const { detail } = event as CustomEvent<{ shouldSwap: boolean; xhr: XMLHttpRequest }>;
  const signedOut = new URL(detail.xhr.responseURL).pathname !== location.pathname;
  if (signedOut) location.reload();
  if (signedOut || all("[name=chosen]:checked").length) detail.shouldSwap = false;
});
