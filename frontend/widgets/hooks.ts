import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Heading, Vocabulary } from "../api.gen.ts";
import { isBareWords, isObvious, verbatim } from "../model/headings.ts";
import { externalChanges, pendingInputs } from "../model/store.ts";
import { call } from "../sync/server.ts";

/** Holds back other people's changes while an input has text that is not yet in the document. */
export function usePendingInput(active: boolean): void {
  useLayoutEffect(() => {
    if (!active) return;
    pendingInputs.value++;
    return () => void pendingInputs.value--;
  }, [active]);
}

/** What the user typed, shown in place of the document's form of it until an undo or another's change arrives. */
export function useLocalText<T>(): [T | undefined, (value: T | undefined) => void] {
  const [own, setOwn] = useState<{ value: T | undefined; since: number } | undefined>(undefined);
  const now = externalChanges.value;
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

const UNREAD = "A unit in the heading cannot be read while the server is out of reach, " +
  "so the name will be the heading as it stands. To go on all the same, press the button again.";

/**
 * What a heading stands for: as far as it is known yet, and for certain. If the server is needed and away, the
 * second throws once, and then takes the heading word for word. It also throws if the dialog was closed meanwhile.
 */
export function useHeading(text: string, vocabulary: Vocabulary = {}): [Heading, () => Promise<Heading>] {
  const body = isObvious(text, vocabulary) ? undefined : { texts: [text], vocabulary };
  const [reply, guess] = [useReply<Heading[]>("headings", body, 0)?.[0], verbatim(text, vocabulary)];
  const [warned, setWarned] = useState(false);
  const closed = useRef(false);
  useLayoutEffect(() => () => void (closed.current = true), []);
  function offline(): Heading {
    if (warned || guess.kind !== "new" || isBareWords(text)) return guess;
    setWarned(true);
    throw new Error(UNREAD);
  }
  async function ask(): Promise<Heading> {
    const heading = await call<Heading[]>("headings", body).then(([heading]) => heading, offline);
    if (closed.current) throw new Error("The dialog was closed.");
    return heading;
  }
  return [reply ?? guess, async () => body ? reply ?? await ask() : guess];
}
