/** Asks which side to keep, wherever two people changed the same thing. */

import { useState } from "preact/hooks";
import type { ConflictPrompt } from "../model/createStore.ts";
import { display } from "../model/display.ts";
import type { Doc, Rule, Table } from "../model/document.ts";
import { type Conflict, ORDER, type Side } from "../model/merge.ts";
import { TYPED } from "../model/parsed.ts";
import { type Fields, isFields, keyOf, partAt } from "../model/tree.ts";
import { Button } from "../widgets/buttons.tsx";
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
        columns = (parts as Table[]).flatMap(({ inputs = [], outputs = [] }) => [...inputs, ...outputs]);
      }
      const column = path[n - 1] === "cells" && columns.find(({ id }) => id === step);
      if (n === path.length - 1) words.push(column ? nameOf(column) || "result" : step.replaceAll("_", " "));
    }
  }
  return words.join(", ");
}

/** A rule is told by its cells, since its number may be another's by now. */
function ruleOf(path: string[], doc: Doc): string {
  const { inputs, outputs } = partAt(doc, path.slice(0, -2)) as Table;
  const { cells, reason } = partAt(doc, path) as Rule;
  const filled = [...inputs, ...outputs].filter(({ id }) => cells[id]);
  const parts = filled.map((column) => `${nameOf({ ...column }) || "result"} ${display(cells[column.id], "").text}`);
  return [...parts, reason].filter(Boolean).join(", ");
}

function valueOf(value: unknown, { path }: Conflict, doc: Doc): string {
  if (value === undefined) return path.at(-2) === "cells" ? "(blank)" : "(removed)";
  if (path.at(-2) === "rules" && isFields(value)) return `(kept) ${ruleOf(path, doc)}`;
  if (value === null) return "(blank)";
  if (typeof value === "object") return "(kept, with changes)";
  if (typeof value === "boolean") return value ? "yes" : "no";
  const text = String(value);
  return (path.at(-2) === "cells" ? display(text, "").text : text.replace(TYPED, "")) || "(blank)";
}

export function ConflictDialog({ conflictPrompt: { conflicts, docs, answer } }: { conflictPrompt: ConflictPrompt }) {
  // An answer can raise a further question, which must not start with this one's choices.
  const [given, setGiven] = useState<{ to: Conflict[]; sides: (Side | undefined)[] } | undefined>(undefined);
  const sides = given?.to === conflicts ? given.sides : conflicts.map(() => undefined);
  const setSides = (sides: (Side | undefined)[]) => setGiven({ to: conflicts, sides });
  const all = (side: Side) => setSides(conflicts.map(() => side));
  return (
    <Dialog
      title="Someone else changed the same things"
      action="Keep these"
      onSubmit={() => sides.every(Boolean) && answer(sides as Side[])}
    >
      <p>All other changes, yours and theirs, are kept. Choose which to keep of these.</p>
      {conflicts.length > 1 && (
        <div class="row">
          <Button onClick={() => all("mine")}>All yours</Button>
          <Button onClick={() => all("theirs")}>All theirs</Button>
        </div>
      )}
      {conflicts.slice(0, MOST_SHOWN).map((conflict, n) => (
        <fieldset key={n} class="conflict">
          <legend>{placeOf(conflict.path, docs)}</legend>
          {(["mine", "theirs"] as const).map((side, which) => (
            <label key={side}>
              <input
                type="radio"
                name={`side-${n}`}
                required
                checked={sides[n] === side}
                onChange={() => setSides(sides.with(n, side))}
              />
              {side === "mine" ? "Yours" : "Theirs"}: <strong>{valueOf(conflict[side], conflict, docs[which])}</strong>
            </label>
          ))}
        </fieldset>
      ))}
      {conflicts.length > MOST_SHOWN && (
        <p class="notice warn">
          There are {conflicts.length - MOST_SHOWN} more. Start with “All yours” or “All theirs”.
        </p>
      )}
    </Dialog>
  );
}
