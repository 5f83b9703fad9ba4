import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Heading, Vocabulary } from "../api.gen.ts";
import { isBareWords, verbatim } from "../model/headings.ts";
import { arrivals, drafting } from "../model/store.ts";
import { call } from "../sync/server.ts";

/** Holds back other people's changes while an input has text that is not yet in the document. */
export function useDrafting(active: boolean): void {
  useLayoutEffect(() => {
    if (!active) return;
    drafting.value++;
    return () => void drafting.value--;
  }, [active]);
}

/** What the user typed, shown in place of the document's form of it until an undo or another's change arrives. */
export function useOwn<T>(): [T | undefined, (value: T | undefined) => void] {
  const [own, setOwn] = useState<{ value: T | undefined; since: number } | undefined>(undefined);
  const now = arrivals.value;
  return [own?.since === now ? own.value : undefined, (value) => setOwn({ value, since: now })];
}

/** The server's reply to `body`, asked for once it has stopped changing. Nothing while it is on its way. */
export function useReply<T>(path: string, body: unknown, pause = 150): T | undefined {
  const key = JSON.stringify(body);
  const [last, setLast] = useState<{ key: string; reply: T } | undefined>(undefined);
  useEffect(() => {
    if (body === undefined) return;
    let wanted = true;
    // These replies are only aids, and the saving loop reports a server that is out of reach.
    const ask = () => call<T>(path, body).then((reply) => wanted && setLast({ key, reply }), () => {});
    const timer = setTimeout(ask, pause);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [key]);
  return last?.key === key ? last?.reply : undefined;
}

/** What a heading stands for: as far as it is known yet, and for certain, unless the server is needed and away. */
export function useHeading(text: string, vocabulary: Vocabulary = {}): [Heading, () => Promise<Heading | undefined>] {
  const body = text ? { texts: [text], vocabulary } : undefined;
  const [reply, guess] = [useReply<Heading[]>("headings", body, 0)?.[0], verbatim(text, vocabulary)];
  const isSure = guess.kind !== "new" || isBareWords(text);
  const ask = () => call<Heading[]>("headings", body).then(([heading]) => heading, () => isSure ? guess : undefined);
  return [reply ?? guess, async () => body ? reply ?? await ask() : guess];
}
