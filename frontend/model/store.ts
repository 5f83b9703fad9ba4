/** The page's one store (editing.ts). Every edit goes through `change`. */

import { page } from "../sync/server.ts";
import { fromWire } from "./document.ts";
import { createStore } from "./editing.ts";

export { FIRST_CELL, type Point, type Range } from "./selection.ts";

export const store = createStore(fromWire(page.document), page.readonly);
export const { doc, opened, selection, decision, table, names, arrivals, drafting, notice, question } = store;
export const { change, changeTo, changeDecision, atSelection, past, future, undo, redo } = store;
