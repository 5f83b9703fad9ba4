import { useLayoutEffect } from "preact/hooks";
import { conflictPrompt, notice, pendingInputs } from "../model/store.ts";
import { LinkButton } from "../widgets/buttons.tsx";
import { failure, unsaved } from "./autosave.ts";
import { parsing } from "./parseQueue.ts";
import { checked } from "./report.ts";
import { page } from "./server.ts";

/** `data-state` is "saved" once the server has the draft and has checked it. */
export function SaveStatus() {
  const stuck = unsaved.value && (failure.value || conflictPrompt.value);
  const state = stuck
    ? "unsaved"
    : unsaved.value
    ? "saving"
    : pendingInputs.value
    ? "editing"
    : checked.value && !parsing.value
    ? "saved"
    : "checking";
  const words = {
    unsaved: "Not saved yet",
    saving: "Saving…",
    editing: "Editing",
    checking: "Draft saved, checking…",
    saved: "Draft saved",
  };
  return (
    <span id="save-status" class={stuck ? "badge warn" : "muted"} role="status" data-state={state}>
      {page.readonly ? "Read only" : words[state]}
    </span>
  );
}

export function Notices() {
  useLayoutEffect(() => {
    notice.value ||= document.querySelector<HTMLTemplateElement>("#editor-messages")!.content.textContent ?? "";
  }, []);
  const problem = failure.value;
  return (
    <div class="notices" aria-live="polite">
      {problem && (unsaved.value || problem.kind === "signed-out") && (
        <p class="notice warn">
          {problem.message} {unsaved.value && (problem.kind === "refused"
            ? "Your changes are not saved, but are kept in this browser. "
            : "Your changes are kept in this browser, and will be saved as soon as they can be. ")}
          {problem.kind === "signed-out" && <a href={page.sign_in} target="_blank">Sign in again in a new tab</a>}
        </p>
      )}
      {notice.value && (
        <p class="notice row">
          {notice.value}
          <LinkButton class="push" onClick={() => notice.value = ""}>Dismiss</LinkButton>
        </p>
      )}
    </div>
  );
}
