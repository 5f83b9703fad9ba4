/// <reference lib="deno.ns" />

import check, { deepStrictEqual as equal } from "node:assert";
import { deepEqual } from "fast-equals";
import * as drafts from "../testing/drafts.ts";
import { addRule, cellsOf, type Edit, moveRule, removeColumn, removeRule } from "../testing/drafts.ts";
import { ruleIds as ids, seeded, setCell, tableOf } from "../testing/drafts.ts";
import { DECISION, type Doc, fromWire, toWire } from "./document.ts";
import { matchIds, withTheirIds } from "./idMatches.ts";
import { merge, type Side } from "./merge.ts";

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

const clipboardText = (doc: Doc, who: string) =>
  JSON.stringify(toWire(doc)).match(new RegExp(`"${who}\\d"`, "g"))?.sort();

Deno.test("no edit is lost unless its author is asked, and the side that is chosen is kept whole", () => {
  const pick = seeded(1);
  for (let round = 0; round < 3000; round++) {
    const sides = { mine: edited("mine", pick), theirs: edited("theirs", pick) };
    for (const [chosen, other] of [["mine", "theirs"], ["theirs", "mine"]] as const) {
      let asked = false;
      const merged = merge(base, sides.mine, sides.theirs, () => (asked = true, chosen));
      const kept = (who: keyof typeof sides) => deepEqual(clipboardText(merged, who), clipboardText(sides[who], who));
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

/** The merged table of fees, and the last step of the path of each question. */
function merged(mine: Edit[], theirs: Edit[], side: Side = "mine"): [Doc, string[]] {
  const base = drafts.fees();
  const [own, other] = [mine, theirs].map((edits) => drafts.edited(base, ...edits));
  const asked: string[] = [];
  const twinned = withTheirIds(own, matchIds(base, own, other));
  return [merge(base, twinned, other, ({ path }) => (asked.push(path.at(-1)!), side)), asked];
}

Deno.test("cells, new rules and a move merge with no question", () => {
  const [doc, asked] = merged([setCell("r2", "fee", "25"), addRule("mine", 3)], [
    moveRule("r2", 0),
    addRule("theirs", 0),
  ]);
  equal([ids(doc), cellsOf(doc, "fee")[1], asked], [["theirs", "r2", "r1", "r3", "mine", "r4"], "25", []]);
});

Deno.test("removing a rule and removing a column do not collide", () => {
  const [doc, asked] = merged([removeRule("r1")], [removeColumn("weight")]);
  equal([ids(doc), tableOf(doc).inputs.length, asked], [["r2", "r3", "r4"], 1, []]);
});

Deno.test("a removed column that is kept for its new heading keeps its cells too", () => {
  const [doc, asked] = merged([(doc) => tableOf(doc).inputs[1].label = "Mass"], [removeColumn("weight")]);
  equal([cellsOf(doc, "weight"), asked], [["< 1", "< 2", "< 3", "< 4"], ["weight"]]);
});

Deno.test("a hit policy and its aggregation are chosen together", () => {
  const policy = (hit_policy: string, aggregation: string | null): Edit => (doc) =>
    Object.assign(tableOf(doc), { hit_policy, aggregation });
  const [doc, asked] = merged([policy("FIRST", null)], [policy("COLLECT", "SUM")]);
  equal([tableOf(doc).hit_policy, tableOf(doc).aggregation, asked], ["FIRST", null, ["hit_policy"]]);
});

Deno.test("a column or a fact may bear any name", () => {
  const [doc, asked] = merged([setCell("r1", "kind", "1")], [setCell("r1", "constructor", "2")]);
  equal([tableOf(doc).rules[0].cells, asked], [{ weight: "< 1", fee: "10", kind: "1", constructor: "2" }, []]);
});

Deno.test("lists that both began are joined", () => {
  const [doc, asked] = merged([({ facts }) => facts[0].optional_fields = ["a"]], [
    ({ facts }) => facts[0].optional_fields = ["b"],
  ]);
  equal([doc.facts[0].optional_fields!.toSorted(), asked], [["a", "b"], []]);
});

Deno.test("two new decisions of one name are one, whose logic is chosen whole, and links to it hold", () => {
  const add = (id: string): Edit => (doc) => {
    doc.decisions.push({ ...DECISION, id, name: "Total", logic: { kind: "literal", id: `${id} logic`, text: id } });
    if (id === "mine") [doc.entry, doc.decisions[0].requires] = [id, [id]];
  };
  const [{ decisions, entry }, asked] = merged([add("mine")], [add("theirs")]);
  equal(decisions.slice(1).map(({ id, logic }) => [id, logic!.id]), [["theirs", "mine logic"]]);
  equal([entry, decisions[0].requires, asked], ["theirs", ["theirs"], ["logic"]]);
});
