/** The page's one store (createStore.ts). Every edit goes through `change`. */

import { page } from "../sync/server.ts";
import { createStore } from "./createStore.ts";
import { fromWire } from "./document.ts";

export { FIRST_CELL, type Point, type Range } from "./selection.ts";

export const store = createStore(fromWire(page.document), page.readonly);
export const {
  doc,
  opened,
  selection,
  decision,
  table,
  names,
  externalChanges,
  pendingInputs,
  notice,
  conflictPrompt,
} = store;
export const { change, changeTo, changeDecision, atSelection, past, future, undo, redo } = store;
