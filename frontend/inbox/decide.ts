/** The two pages that decide: one request, and the confirmation of several. */

import { recall, remember } from "../session.ts";
import { onKeys } from "./keys.ts";
import { byId } from "./page.ts";

export function startRequest(): void {
  const dialog = byId<HTMLDialogElement>("rejecting")!;
  const opener = byId("reject")!;
  const startRejecting = () => {
    // Closing the dialog gives the focus back, which must not be to Approve.
    opener.focus({ preventScroll: true });
    dialog.showModal();
  };
  opener.addEventListener("click", startRejecting);
  dialog.querySelector("[data-close]")!.addEventListener("click", () => dialog.close());
  if ("open" in dialog.dataset) startRejecting();
  onKeys({ a: () => (byId("answer") ?? byId("approve"))?.focus(), r: startRejecting });
  ignoreHeldEnter();
}

export function startConfirmation(): void {
  const comment = byId<HTMLTextAreaElement>("comment");
  onKeys({ a: () => byId("approve")?.focus(), r: () => comment?.focus() });
  ignoreHeldEnter();
  if (!comment) return;
  comment.value ||= recall<string>("why") ?? "";
  byId("confirming")!.addEventListener("submit", () => remember("why", ""));
  (comment.value ? byId("confirm-rejection")! : comment).focus({ preventScroll: true });
}

/** An Enter that is still down from the page before decides nothing here. */
function ignoreHeldEnter(): void {
  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.repeat && !(event.target instanceof HTMLTextAreaElement)) event.preventDefault();
  });
}
