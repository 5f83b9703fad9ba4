/** Asks which side to keep, wherever two people changed the same thing. */

import { useState } from "preact/hooks";
import { look, TYPED } from "../model/display.ts";
import type { Doc } from "../model/document.ts";
import type { Question } from "../model/editing.ts";
import { type Collision, ORDER, type Side } from "../model/merge.ts";
import { type Fields, keyOf } from "../model/parts.ts";
import { Dialog } from "../widgets/Dialog.tsx";

const MOST_SHOWN = 100;
const NOUNS: Record<string, string> = {
  facts: "fact",
  rules: "rule",
  inputs: "column",
  outputs: "column",
  holds: "hold",
  guarantees: "guarantee",
  cases: "test case",
};

const nameOf = (part: Fields) => (part.label || part.name || part.expression || "") as string;

/** Such as "Refund, rule 3, amount". */
function placeOf(path: string[], docs: Doc[]): string {
  const words = [];
  let parts = docs as unknown[];
  let columns: Fields[] = [];
  for (const [n, step] of path.entries()) {
    const lists = parts.filter(Array.isArray);
    if (step === ORDER) {
      words.push(`the order of the ${NOUNS[path[n - 1]] ?? "decision"}s`);
    } else if (lists.length) {
      parts = lists.map((list) => list.find((item) => keyOf(item) === step)).filter(Boolean);
      const number = lists.map((list) => list.findIndex((item) => keyOf(item) === step) + 1).find(Boolean);
      words.push(`${NOUNS[path[n - 1]] ?? ""} ${nameOf(parts[0] as Fields) || number}`.trim());
    } else {
      parts = parts.map((part) => (part as Fields)[step]).filter((part) => part !== undefined && part !== null);
      if (step === "logic") {
        columns = (parts as Fields[]).flatMap(({ inputs, outputs }) =>
          [inputs ?? [], outputs ?? []].flat()
        ) as Fields[];
      }
      const column = path[n - 1] === "cells" && columns.find(({ id }) => id === step);
      if (n === path.length - 1) words.push(column ? nameOf(column) || "result" : step.replaceAll("_", " "));
    }
  }
  return words.join(", ");
}

function valueOf(value: unknown, { path }: Collision): string {
  if (value === undefined) return path.at(-2) === "cells" ? "(blank)" : "(removed)";
  if (typeof value === "object") return "(kept, with changes)";
  const text = String(value);
  return (path.at(-2) === "cells" ? look(text, "").text : text.replace(TYPED, "")) || "(blank)";
}

export function Collisions({ question: { collisions, docs, answer } }: { question: Question }) {
  const [sides, setSides] = useState<(Side | undefined)[]>(collisions.map(() => undefined));
  const all = (side: Side) => setSides(collisions.map(() => side));
  return (
    <Dialog
      title="Someone else changed the same things"
      action="Keep these"
      onSubmit={() => sides.every(Boolean) && answer(sides as Side[])}
    >
      <p>All other changes, yours and theirs, are kept. Choose which to keep of these.</p>
      {collisions.length > 1 && (
        <div class="row">
          <button type="button" onClick={() => all("mine")}>All yours</button>
          <button type="button" onClick={() => all("theirs")}>All theirs</button>
        </div>
      )}
      {collisions.slice(0, MOST_SHOWN).map((collision, n) => (
        <fieldset key={n} class="collision">
          <legend>{placeOf(collision.path, docs)}</legend>
          {(["mine", "theirs"] as const).map((side) => (
            <label key={side}>
              <input
                type="radio"
                name={`side-${n}`}
                required
                checked={sides[n] === side}
                onChange={() => setSides(sides.with(n, side))}
              />
              {side === "mine" ? "Yours" : "Theirs"}: <strong>{valueOf(collision[side], collision)}</strong>
            </label>
          ))}
        </fieldset>
      ))}
      {collisions.length > MOST_SHOWN && (
        <p class="notice warn">
          There are {collisions.length - MOST_SHOWN} more. Start with “All yours” or “All theirs”.
        </p>
      )}
    </Dialog>
  );
}
