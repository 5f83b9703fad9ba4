import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  title: string;
  action: string;
  onSubmit(): void;
  /** Without it, the dialog cannot be dismissed. */
  onCancel?(): void;
  closesOnly?: boolean;
  children: ComponentChildren;
}

export function Dialog({ title, action, onSubmit, onCancel, closesOnly, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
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
  const dismissed = () => onCancel ? onCancel() : dialog.current?.isConnected && dialog.current.showModal();
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={dismissed}>
      <form class="stack" onSubmit={(event) => (event.preventDefault(), onSubmit())}>
        <h2 id={id}>{title}</h2>
        {children}
        <div class="actions">
          <button type="submit" class="primary">{action}</button>
          {onCancel && !closesOnly && <button type="button" onClick={onCancel}>Cancel</button>}
        </div>
      </form>
    </dialog>
  );
}
