/** What every page loads: htmx, and a few behaviours that templates ask for with attributes. */

import htmxModule from "htmx.org";
import { showTab } from "./tabs.ts";

// The package's types describe a CommonJS module, but the bundle gets its ES module.
const htmx = htmxModule as unknown as typeof htmxModule.default;
Object.assign(htmx.config, {
  allowEval: false,
  allowScriptTags: false,
  includeIndicatorStyles: false,
  // Settling would copy `style` attributes, and the history cache would keep private pages in the browser's storage.
  attributesToSettle: ["class"],
  historyCacheSize: 0,
});

const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** `<time datetime>` shows a moment in the reader's own zone. A bare date has no zone, and stays as it is. */
function showLocalTimes(): void {
  for (const element of document.querySelectorAll<HTMLTimeElement>("time[datetime*='T']:not([data-local])")) {
    const time = new Date(element.dateTime);
    if (Number.isNaN(time.getTime())) continue;
    element.dataset.local = "";
    element.title ||= time.toISOString();
    element.textContent = moment.format(time);
  }
}

/** `<button data-copy="#id">` copies that element's text. */
async function copy(button: HTMLElement): Promise<void> {
  const source = document.querySelector(button.dataset.copy!);
  if (!source) return;
  const label = button.dataset.label ??= button.textContent;
  button.ariaLive = "polite";
  try {
    await navigator.clipboard.writeText(source instanceof HTMLInputElement ? source.value : source.textContent.trim());
    button.textContent = "Copied";
  } catch {
    // A page served without TLS has no clipboard.
    getSelection()?.selectAllChildren(source);
    button.textContent = "Press Ctrl+C";
  }
  setTimeout(() => button.textContent = label, 2000);
}

document.addEventListener("click", (event) => {
  const button = (event.target as Element).closest<HTMLElement>("[data-copy]");
  if (button) copy(button);
  if ((event.target as Element).closest("[data-print]")) print();
});

// `<input type="checkbox" data-tick-all="name">` ticks or unticks its form's boxes of that name.
document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || !target.dataset.tickAll) return;
  for (const box of target.form!.querySelectorAll<HTMLInputElement>("input[type=checkbox]")) {
    if (box.name === target.dataset.tickAll) box.checked = target.checked;
  }
});

// `data-confirm` on a form, or on one of its buttons, asks first. It captures, so that it runs before htmx.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? (event.target as HTMLElement).dataset.confirm;
  if (question && !confirm(question)) {
    event.preventDefault();
    event.stopPropagation();
  }
}, { capture: true });

// A form with `data-once` ignores a double click, whose second request would take the place of the first one's reply.
document.addEventListener("submit", (event) => {
  const form = event.target as HTMLFormElement;
  if (!("once" in form.dataset) || event.defaultPrevented) return;
  if (form.dataset.once) return event.preventDefault();
  form.dataset.once = "sent";
  setTimeout(() => form.dataset.once = "", 5000);
});

// A form with `<input name="zone">` reads typed times in that zone, and names it in `[data-zone]`.
for (const input of document.querySelectorAll<HTMLInputElement>("input[name=zone]")) {
  input.value ||= moment.resolvedOptions().timeZone;
  for (const label of input.form!.querySelectorAll("[data-zone]")) label.textContent = input.value;
}

document.addEventListener("htmx:load", showLocalTimes);
showLocalTimes();
document.querySelectorAll(".top nav, .tabs").forEach(showTab);
