/// <reference lib="deno.ns" />

import { deepEqual } from "fast-equals";
import { type Doc, fromWire, type Table, toWire } from "./document.ts";
import { merge } from "./merge.ts";

function check(holds: boolean, what: string): void {
  if (!holds) throw new Error(what);
}

function seeded(seed: number): (below: number) => number {
  return (below) => (seed = seed * 48271 % 2147483647) % below;
}

const tableOf = (doc: Doc) => doc.decisions[0].logic as Table;
const ids = (doc: Doc) => tableOf(doc).rules.map(({ id }) => id);

const base = fromWire({
  decisions: [{
    id: "d",
    logic: {
      kind: "table",
      inputs: [{ id: "a" }, { id: "b" }],
      outputs: [{ id: "c" }],
      rules: [0, 1, 2, 3, 4].map((n) => ({ id: `r${n}`, when: [`${n}`, "-"], then: ["1"] })),
    },
  }],
});

/** A few edits, each of which writes the editor's name. */
function edited(who: string, pick: (below: number) => number): Doc {
  const doc = structuredClone(base);
  const { rules, inputs } = tableOf(doc);
  for (let n = pick(4); n >= 0; n--) {
    const y = pick(rules.length);
    [
      () => rules[y].cells[inputs[pick(inputs.length)].id] = `${who}${n}`,
      () => rules[y].cells.c = `${who}${n}`,
      () => rules.splice(y, 0, { id: `${who}${n}`, reason: "", cells: { c: who } }),
      () => rules.splice(y, 1),
      () => rules.splice(pick(rules.length), 0, ...rules.splice(y, 1)),
      () => inputs.reverse(),
      () => inputs.length > 1 && [inputs.pop()!].forEach(({ id }) => rules.forEach((rule) => delete rule.cells[id])),
    ][pick(7)]();
  }
  return doc;
}

const written = (doc: Doc, who: string) => JSON.stringify(toWire(doc)).match(new RegExp(`"${who}\\d"`, "g"))?.sort();

Deno.test("no edit is lost unless its author is asked, and the side that is chosen is kept whole", () => {
  const pick = seeded(1);
  for (let round = 0; round < 3000; round++) {
    const sides = { mine: edited("mine", pick), theirs: edited("theirs", pick) };
    for (const [chosen, other] of [["mine", "theirs"], ["theirs", "mine"]] as const) {
      let asked = false;
      const merged = merge(base, sides.mine, sides.theirs, () => (asked = true, chosen));
      const kept = (who: keyof typeof sides) => deepEqual(written(merged, who), written(sides[who], who));
      check(kept(chosen), `round ${round}: the chosen side lost an edit`);
      check(asked || kept(other), `round ${round}: an edit was lost in silence`);
      check(new Set(ids(merged)).size === ids(merged).length, `round ${round}: a rule came twice`);
      const removed = ids(base).filter((id) => !ids(sides[chosen]).includes(id));
      check(!removed.some((id) => ids(merged).includes(id)), `round ${round}: a removed rule came back`);
    }
  }
});

Deno.test("the server's form comes back unchanged", () => {
  const pick = seeded(2);
  for (let round = 0; round < 200; round++) {
    const doc = edited("mine", pick);
    check(deepEqual(fromWire(toWire(doc)), doc), `round ${round}`);
  }
});
