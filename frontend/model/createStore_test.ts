/// <reference lib="deno.ns" />

import assert, { deepStrictEqual as equal } from "node:assert";
import * as drafts from "../testing/drafts.ts";
import {
  addColumn,
  addRule,
  cellsOf,
  type Edit,
  enter,
  moveRule,
  removeColumn,
  removeRule,
} from "../testing/drafts.ts";
import { ruleIds, select, selected, setCell, tableOf } from "../testing/drafts.ts";
import { createStore, type Store } from "./createStore.ts";
import type { Side } from "./merge.ts";

function atFee(rule = "r2"): Store {
  const store = createStore(drafts.fees());
  select(store, [rule, "fee"]);
  return store;
}

const arrive = (store: Store, ...edits: Edit[]) => store.adopt(drafts.edited(store.doc.value, ...edits));
const fees = (store: Store) => cellsOf(store.doc.value, "fee");

async function answer(store: Store, side: Side): Promise<void> {
  const { conflicts, answer } = store.conflictPrompt.value!;
  await answer(conflicts.map(() => side));
}

Deno.test("the selection follows its rule and its column", () => {
  for (
    const edit of [addRule("new", 0), removeRule("r1"), moveRule("r2", 3), addColumn("c", "size"), removeColumn("zone")]
  ) {
    const [theirs, mine] = [atFee(), atFee()];
    arrive(theirs, edit);
    mine.change(edit);
    equal([selected(theirs), selected(mine)], [["r2", "fee"], ["r2", "fee"]]);
  }
});

Deno.test("the first cell is followed too, though nobody chose it", () => {
  const store = createStore(drafts.fees());
  arrive(store, addRule("new", 0), addColumn("c", "size"));
  equal(selected(store), ["r1", "zone"]);
});

Deno.test("a range moves whole, and shrinks to its active cell where it would take in others", () => {
  const rangeAfter = (edit: Edit) => {
    const store = atFee();
    select(store, ["r3", "fee"], ["r2", "fee"]);
    arrive(store, edit);
    return [selected(store)[0], selected(store, "head")[0]];
  };
  equal(rangeAfter(addRule("new", 0)), ["r3", "r2"]);
  equal(rangeAfter(addRule("new", 2)), ["r3", "r3"]);
  equal(rangeAfter(moveRule("r2", 0)), ["r3", "r3"]);
  equal(rangeAfter(removeRule("r2")), ["r3", "r3"]);
});

Deno.test("the blank row stays blank when another adds a rule, and becomes the rule that is typed into it", () => {
  const store = atFee();
  select(store, [undefined, "fee"]);
  arrive(store, addRule("theirs", 4));
  enter(store, "50", "mine");
  equal([fees(store).slice(4), selected(store)], [[undefined, "50"], ["mine", "fee"]]);
});

Deno.test("a rule whose id is repeated can be selected and edited", () => {
  const store = createStore(drafts.edited(drafts.fees(), addRule("r1", 4)));
  store.selection.value = { anchor: { x: 2, y: 4 }, head: { x: 2, y: 4 } };
  enter(store, "5");
  enter(store, "6");
  equal(fees(store), ["10", "20", "30", "40", "6"]);
});

Deno.test("the open decision stays open when another comes before it", () => {
  const store = atFee();
  arrive(store, ({ decisions }) => decisions.unshift({ ...decisions[0], id: "other" }));
  equal([store.decision.value!.id, selected(store)], ["fees", ["r2", "fee"]]);
});

Deno.test("an entry for a rule that someone removed is asked about, and never lands in the next", async () => {
  for (const [side, expected] of [["mine", ["10", "25", "30", "40"]], ["theirs", ["10", "30", "40"]]] as const) {
    const store = atFee();
    arrive(store, removeRule("r2"));
    enter(store, "25");
    equal([fees(store), store.past.value], [["10", "30", "40"], []]);
    await answer(store, side);
    equal([fees(store), store.pendingInputs.value], [expected, 0]);
  }
});

Deno.test("an entry for a column that someone removed can bring it back with all its cells", async () => {
  const store = atFee();
  select(store, ["r2", "weight"]);
  arrive(store, removeColumn("weight"));
  enter(store, "< 9");
  await answer(store, "mine");
  equal([cellsOf(store.doc.value, "weight"), selected(store)], [["< 1", "< 9", "< 3", "< 4"], ["r2", "weight"]]);
  equal(fees(store), ["10", "20", "30", "40"]);
});

Deno.test("the selection returns to a removed rule that comes back", () => {
  const store = atFee();
  arrive(store, removeRule("r2"));
  store.adopt(drafts.fees());
  equal([selected(store), store.selection.value.removed], [["r2", "fee"], undefined]);
});

Deno.test("undo and redo go to their own cell, wherever it has moved", () => {
  const store = atFee();
  enter(store, "25");
  select(store, ["r4", "zone"]);
  arrive(store, addRule("new", 0), setCell("r1", "fee", "11"));
  store.undo();
  equal([fees(store), selected(store)], [[undefined, "11", "20", "30", "40"], ["r2", "fee"]]);
  arrive(store, removeRule("r1"));
  store.redo();
  equal([fees(store), selected(store)], [[undefined, "25", "30", "40"], ["r2", "fee"]]);
});

Deno.test("undo leaves a cell that someone has changed since, says so, and takes back the rest", () => {
  const store = atFee();
  store.change((doc) => [setCell("r1", "fee", "15")(doc), setCell("r2", "fee", "25")(doc)]);
  arrive(store, setCell("r2", "fee", "99"));
  store.undo();
  equal(fees(store), ["10", "99", "30", "40"]);
  assert(store.notice.value.includes("someone else"));
});

Deno.test("redo leaves a cell that someone has changed since", () => {
  const store = atFee();
  enter(store, "25");
  store.undo();
  arrive(store, setCell("r2", "fee", "99"));
  store.redo();
  equal(fees(store)[1], "99");
});

Deno.test("undo takes back typed text that has become FEEL since", () => {
  const store = atFee();
  enter(store, "typed");
  store.doc.value = drafts.edited(store.doc.value, setCell("r2", "fee", '"typed"'));
  arrive(store, setCell("r2", "zone", '"EU"'));
  store.undo();
  equal([tableOf(store.doc.value).rules[1].cells, store.notice.value], [
    { zone: '"EU"', weight: "< 2", fee: "20" },
    "",
  ]);
});

Deno.test("undo keeps a new rule, or a new column with its fact, that someone has filled in", () => {
  for (
    const [mine, theirs] of [[addRule("new", 0), setCell("new", "fee", "5")], [
      addColumn("c", "size"),
      setCell("r1", "c", "5"),
    ]]
  ) {
    const store = atFee();
    store.change(mine);
    arrive(store, theirs);
    const before = store.doc.value;
    store.undo();
    equal([store.doc.value, store.future.value], [before, []]);
  }
});

Deno.test("undo neither brings back a rule that someone removed, nor takes back their order", () => {
  const store = atFee();
  enter(store, "25");
  store.change(moveRule("r4", 0));
  arrive(store, removeRule("r2"), moveRule("r3", 0));
  store.undo();
  store.undo();
  equal(ruleIds(store.doc.value), ["r3", "r4", "r1"]);
});

Deno.test("keystrokes are undone together, but not across someone else's change", () => {
  const store = atFee();
  const type = (text: string) => store.change(setCell("r1", "fee", text), "field");
  ["1", "12"].forEach(type);
  arrive(store, setCell("r2", "fee", "99"));
  ["123", "1234"].forEach(type);
  equal([1, 2].map(() => (store.undo(), fees(store).slice(0, 2))), [["12", "99"], ["10", "99"]]);
});

Deno.test("a reader changes nothing", () => {
  const store = createStore(drafts.fees(), true);
  store.change(removeRule("r1"));
  equal([ruleIds(store.doc.value).length, store.past.value], [4, []]);
});

Deno.test("two new columns of one name become one, with one fact, and selection and undo follow", async () => {
  const store = atFee();
  const base = store.doc.value;
  store.change(addColumn("mine", "size", 0, "number"));
  select(store, ["r1", "mine"]);
  enter(store, "1");
  await store.receive(
    base,
    drafts.edited(base, addColumn("theirs", "size", 2), setCell("r2", "theirs", "2")),
    () => {},
  );
  const { facts } = store.doc.value;
  equal(facts.map(({ name, type }) => [name, type]), [["zone", ""], ["weight", ""], ["size", "number"]]);
  equal(store.table.value!.inputs.map(({ expression }) => expression), ["zone", "weight", "size"]);
  equal([cellsOf(store.doc.value, "theirs").slice(0, 2), selected(store)], [["1", "2"], ["r1", "theirs"]]);
  store.undo();
  equal(cellsOf(store.doc.value, "theirs").slice(0, 2), [undefined, "2"]);
});

Deno.test("two new facts of one name and two types are asked about", async () => {
  const store = atFee();
  const base = store.doc.value;
  store.change(addColumn("mine", "size", 0, "number"));
  const done = store.receive(base, drafts.edited(base, addColumn("theirs", "size", 0, "string")), () => {});
  equal(store.conflictPrompt.value!.conflicts, [{
    path: ["facts", "fact of theirs", "type"],
    mine: "number",
    theirs: "string",
  }]);
  await Promise.all([answer(store, "mine"), done]);
  equal(store.doc.value.facts.slice(2).map(({ type }) => type), ["number"]);
});

Deno.test("an edit that lands while a question is open is kept", async () => {
  const store = atFee();
  const base = store.doc.value;
  enter(store, "25");
  const done = store.receive(base, drafts.edited(base, setCell("r2", "fee", "99")), () => {});
  store.change(setCell("r1", "fee", "15"));
  await Promise.all([answer(store, "theirs"), done]);
  equal(fees(store), ["15", "99", "30", "40"]);
});
