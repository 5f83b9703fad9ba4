/** Unsaved work is kept in the browser, one entry for each tab, until the server has it. */

import { createStore, del, get, keys, set } from "idb-keyval";
import { type Doc, newId } from "../model/document.ts";
import { page } from "./server.ts";

export interface Backup {
  key: string;
  base: Doc;
  mine: Doc;
}

const prefix = `${page.backup}/`;
const key = prefix + newId(String(Date.now()));
const store = createStore("rulewright", "unsaved");

// A browser may refuse storage. The editor then still saves, and still warns before a tab with unsaved work closes.
const warn = (error: unknown) => console.warn("Unsaved work cannot be kept in this browser.", error);

export function keep(base: Doc, mine: Doc): Promise<void> {
  return set(key, { key, base, mine }, store).catch(warn);
}

export function discard(entry = key): Promise<void> {
  return del(entry, store).catch(warn);
}

/** What other tabs left unsaved, oldest first. */
export async function leftBehind(): Promise<Backup[]> {
  try {
    const found = (await keys<string>(store)).filter((other) => other.startsWith(prefix) && other !== key);
    return (await Promise.all(found.map((other) => get<Backup>(other, store)))).filter((entry) => entry !== undefined);
  } catch (error) {
    warn(error);
    return [];
  }
}
