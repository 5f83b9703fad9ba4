import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { page } from "../sync/server.ts";
import { Button } from "./buttons.tsx";
import { Alert } from "./fields.tsx";
import { usePendingInput } from "./hooks.ts";

interface Props {
  title: string;
  action?: string;
  /** The dialog then closes, unless this gives `false`, or throws an error to show. Without it there is no Cancel. */
  onSubmit?(): unknown;
  /** Without it, the dialog cannot be dismissed. */
  close?(): void;
  /** It changes the document: a reader gets it disabled, and others' changes wait for `onSubmit`. */
  edits?: boolean;
  children: ComponentChildren;
}

export function Dialog({ title, action = "Done", onSubmit, close, edits = false, children }: Props) {
  const [error, setError] = useState("");
  const disabled = edits && page.readonly;
  usePendingInput(edits && Boolean(onSubmit));
  const dialog = useRef<HTMLDialogElement>(null);
  const submitting = useRef(false);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current!;
    const opener = document.activeElement as HTMLElement;
    element.showModal();
    // What takes the focus may be at the end of a long text.
    element.scrollTop = 0;
    return () => {
      element.close();
      // Closing gives the focus back, but not the caret, and a text field without one takes no typing.
      opener.blur();
      opener.focus({ preventScroll: true });
    };
  }, []);
  async function submit(event: Event) {
    event.preventDefault();
    // A second Enter, while the first waits for the server, would make the change twice.
    if (submitting.current) return;
    submitting.current = true;
    try {
      if (disabled || await onSubmit?.() !== false) close?.();
    } catch (failure) {
      setError((failure as Error).message);
    }
    submitting.current = false;
  }
  const dismissed = () => close ? close() : dialog.current?.isConnected && dialog.current.showModal();
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={dismissed}>
      <form class="stack" onSubmit={submit}>
        <h2 id={id}>{title}</h2>
        {edits ? <fieldset class="stack" disabled={disabled}>{children}</fieldset> : children}
        <Alert message={error} />
        <div class="actions">
          <button type="submit" class="primary">{action}</button>
          {close && onSubmit && <Button onClick={close}>Cancel</Button>}
        </div>
      </form>
    </dialog>
  );
}
