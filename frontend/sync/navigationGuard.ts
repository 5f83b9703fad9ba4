/** Following a link, such as Publish, first saves what is pending. Closing a tab with unsaved work asks first. */

import { keepUnsaved, sync, unsaved } from "./autosave.ts";
import { renaming } from "./rename.ts";
import { root } from "./server.ts";

const pending = () => unsaved.value || renaming;

async function finish(): Promise<boolean> {
  // The name's own field reports a refusal.
  await renaming?.catch(() => {});
  return sync();
}

export function guardLeaving(): void {
  document.addEventListener("click", async (event) => {
    const link = (event.target as Element).closest<HTMLAnchorElement>("a[href]");
    if (!link || link.target || event.ctrlKey || event.metaKey || !pending()) return;
    event.preventDefault();
    await finish();
    location.assign(link.href);
  });

  document.addEventListener("submit", async (event) => {
    const form = event.target as HTMLFormElement;
    if (root.contains(form) || event.defaultPrevented || !pending()) return;
    event.preventDefault();
    if (await finish()) form.requestSubmit(event.submitter);
  });

  addEventListener("beforeunload", (event) => {
    // An input puts its text into the document when it loses the focus.
    (document.activeElement as HTMLElement | null)?.blur();
    if (!pending()) return;
    keepUnsaved();
    event.preventDefault();
  });
}
