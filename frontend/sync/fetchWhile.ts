import { effect, type Signal, signal } from "@preact/signals";

const RETRY_MS = 3000;

/** Runs `fetch` for as long as `isWanted`, one at a time and each after a pause. Gives the last failure's message. */
export function fetchWhile(isWanted: () => boolean, fetch: () => Promise<unknown>, pauseMs = 0): Signal<string> {
  const [busy, failure] = [signal(false), signal("")];
  async function run() {
    busy.value = true;
    failure.value = await fetch().then(() => "", ({ message }) => message);
    busy.value = false;
  }
  effect(() => {
    if (!isWanted() || busy.value) return;
    const timer = setTimeout(run, failure.peek() ? RETRY_MS : pauseMs);
    return () => clearTimeout(timer);
  });
  return failure;
}
