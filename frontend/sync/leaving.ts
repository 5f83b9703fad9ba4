/** Following a link, such as Publish, first saves what is pending. Closing a tab with unsaved work asks first. */

import { doc } from "../model/store.ts";
import { keep } from "./backup.ts";
import { base, sync, unsaved } from "./saving.ts";
import { root } from "./server.ts";

export function guardLeaving(): void {
  document.addEventListener("click", async (event) => {
    const link = (event.target as Element).closest<HTMLAnchorElement>("a[href]");
    if (!link || link.target || event.ctrlKey || event.metaKey || !unsaved.value) return;
    event.preventDefault();
    await sync();
    location.assign(link.href);
  });

  document.addEventListener("submit", async (event) => {
    const form = event.target as HTMLFormElement;
    if (root.contains(form) || event.defaultPrevented || !unsaved.value) return;
    event.preventDefault();
    if (await sync()) form.requestSubmit(event.submitter);
  });

  addEventListener("beforeunload", (event) => {
    // An input puts its text into the document when it loses the focus.
    (document.activeElement as HTMLElement | null)?.blur();
    if (!unsaved.value) return;
    keep(base.value.doc, doc.value);
    event.preventDefault();
  });
}
