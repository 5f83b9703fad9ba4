/** Unsaved work is kept in the browser, one entry for each tab, until the server has it. */

import { createStore, del, get, keys, promisifyRequest } from "idb-keyval";
import { newId } from "../model/document.ts";
import type { UnsavedWork } from "./replica.ts";
import { page } from "./server.ts";

export interface Backup extends UnsavedWork {
  key: string;
}

const prefix = `${page.backup}/`;
const key = prefix + newId(String(Date.now()));
const store = createStore("rulewright", "unsaved");

// A browser may refuse storage. The editor then still saves, and still warns before a tab with unsaved work closes.
const warn = (error: unknown) => console.warn("Unsaved work cannot be kept in this browser.", error);

export function keep(work: UnsavedWork): Promise<void> {
  return store("readwrite", (entries) => {
    entries.put({ ...work, key }, key);
    // Left to itself, the transaction ends only once the page has heard back, which a closing page may never do.
    entries.transaction.commit();
    return promisifyRequest<void>(entries.transaction);
  }).catch(warn);
}

export function discard(entry = key): Promise<void> {
  return del(entry, store).catch(warn);
}

/** What other tabs left unsaved, oldest first. */
export async function leftBehind(): Promise<Backup[]> {
  try {
    const found = (await keys<string>(store)).filter((other) => other.startsWith(prefix) && other !== key);
    const entries = await Promise.all(found.map((other) => get<Backup>(other, store)));
    // The first releases kept no stamp. With one that fits no draft, the server sends the whole document.
    return entries.flatMap((entry) => entry ? [Object.assign({ revision: 0, digest: "" }, entry)] : []);
  } catch (error) {
    warn(error);
    return [];
  }
}
