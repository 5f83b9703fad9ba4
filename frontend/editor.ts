/** The editor's page. */

import { h, render } from "preact";
import { shortcutOf } from "./grid/keys.ts";
import { focusGrid } from "./grid/view.ts";
import { redo, undo } from "./model/store.ts";
import { startSaving, sync } from "./sync/autosave.ts";
import { guardLeaving } from "./sync/navigationGuard.ts";
import { keepPosition } from "./sync/restorePosition.ts";
import { root } from "./sync/server.ts";
import { Workbench } from "./Workbench.tsx";

document.addEventListener("keydown", (event) => {
  const target = event.target as Element;
  const find = document.getElementById("find");
  const ours = !target.closest("[data-own-undo], dialog");
  const action = {
    "Ctrl+Z": ours && undo,
    "Ctrl+Y": ours && redo,
    "Ctrl+Shift+Z": ours && redo,
    "Ctrl+S": sync,
    // The browser's own search cannot see the rules that are scrolled out of view.
    "Ctrl+F": find && target !== find && (() => find.focus()),
  }[shortcutOf(event)];
  if (!action) return;
  event.preventDefault();
  action();
});

const atCell = keepPosition();
root.replaceChildren();
render(h(Workbench, {}), root);
if (atCell) focusGrid();
startSaving();
guardLeaving();
