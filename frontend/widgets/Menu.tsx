/** One pop-up menu for the whole editor, opened by a button or a right click. */

import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, ToolButton } from "./buttons.tsx";
import { usePendingInput } from "./hooks.ts";

export interface Command {
  label: string;
  run(): void;
  /** As shown, such as "Ctrl+D". The grid also matches key presses against it. */
  keys?: string;
  disabled?: boolean;
}

const open = signal<{ groups: Command[][]; x: number; y: number; opener: HTMLElement } | undefined>(undefined);

export function showMenu(groups: Command[][], x: number, y: number): void {
  open.value = { groups, x, y, opener: document.activeElement as HTMLElement };
}

export function MenuButton({ label, groups }: { label: string; groups(): Command[][] }) {
  function show({ currentTarget }: { currentTarget: HTMLElement }) {
    const { left, bottom } = currentTarget.getBoundingClientRect();
    showMenu(groups(), left, bottom + 2);
  }
  return <ToolButton class="drops" aria-haspopup="menu" onClick={show}>{label}</ToolButton>;
}

export function Menu() {
  const element = useRef<HTMLDivElement>(null);
  const menu = open.value;
  const items = () => [...element.current!.querySelectorAll<HTMLElement>("button:enabled")];
  // Its commands are for the rules that were in view when it opened.
  usePendingInput(Boolean(menu));
  useLayoutEffect(() => {
    if (!menu) return;
    const { style, offsetWidth, offsetHeight } = element.current!;
    style.left = `${Math.max(0, Math.min(menu.x, innerWidth - offsetWidth - 4))}px`;
    style.top = `${Math.max(0, Math.min(menu.y, innerHeight - offsetHeight - 4))}px`;
    (items()[0] ?? element.current!).focus();
  }, [menu]);
  if (!menu) return null;

  function close(command?: Command) {
    open.value = undefined;
    menu!.opener.focus();
    command?.run();
  }
  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const all = items();
    if (step) all.at((all.indexOf(event.target as HTMLElement) + step) % all.length)?.focus();
    else if (event.key === "Escape" || event.key === "Tab") close();
    else return;
    event.preventDefault();
  }
  function onFocusOut({ relatedTarget }: FocusEvent) {
    if (!element.current?.contains(relatedTarget as Node)) open.value = undefined;
  }
  return (
    <div class="menu" role="menu" tabIndex={-1} ref={element} onKeyDown={onKeyDown} onFocusOut={onFocusOut}>
      {menu.groups.map((group, n) => (
        <div key={n} role="group">
          {group.map((item) => (
            <Button
              key={item.label}
              role="menuitem"
              disabled={item.disabled}
              onClick={() => close(item)}
            >
              {item.label}
              <small aria-hidden="true">{item.keys}</small>
            </Button>
          ))}
        </div>
      ))}
    </div>
  );
}
