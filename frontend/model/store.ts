/** The page's one store (createStore.ts). Every edit goes through `change`. */

import { page } from "../sync/server.ts";
import { createStore } from "./createStore.ts";
import { fromWire } from "./document.ts";

export { FIRST_CELL, type Point, type Range } from "./selection.ts";

export const store = createStore(fromWire(page.document), page.readonly);
export const { doc, opened, selection, decision, table, names } = store;
export const { externalChanges, pendingInputs, notice, conflictPrompt, past, future } = store;
export const { change, changeTo, changeDecision, atSelection, undo, redo } = store;
