/// <reference lib="deno.ns" />

import { deepStrictEqual, match, ok } from "node:assert";
import { readHeadings } from "../testing/engine.ts";
import { fromWire, type Table, tableToWire } from "./document.ts";
import { vocabularyOf } from "./headings.ts";
import { adoptTable, headingsIn, isEmptyTable, type PasteTarget, pasteTarget } from "./paste.ts";

const TITLES = ["Zone", "Weight", "Fee", "Reason given"];
const at = (x: number, y: number, x1 = x, y1 = y) => ({ x, y, x1, y1 });

Deno.test("a block lands at the selection, without a row that repeats the headings", () => {
  const { area, textAt } = pasteTarget([["weight", "Fee "], ["1", "2"], ["3"]], at(1, 5), TITLES) as PasteTarget;
  deepStrictEqual([area, textAt(2, 5), textAt(1, 6), textAt(2, 6)], [at(1, 5, 2, 6), "2", "3", ""]);
});

Deno.test("only a selection that is a multiple of the block is tiled", () => {
  const tiled = pasteTarget([["a"], ["b"]], at(0, 0, 1, 3), TITLES) as PasteTarget;
  deepStrictEqual([tiled.area, tiled.textAt(1, 2), tiled.textAt(0, 3)], [at(0, 0, 1, 3), "a", "b"]);
  deepStrictEqual((pasteTarget([["a"], ["b"]], at(0, 0, 1, 2), TITLES) as PasteTarget).area, at(0, 0, 0, 1));
});

Deno.test("a block that is too wide is refused, unless what overhangs is blank", () => {
  match(pasteTarget([["1", "2", "3"]], at(2, 0), TITLES) as string, /3 columns, and there is room for 2/);
  deepStrictEqual((pasteTarget([["1", "2", " "]], at(2, 0), TITLES) as PasteTarget).area, at(2, 0, 3, 0));
});

Deno.test("a pasted table uses the facts that are there, and adds the others", () => {
  const decision = (logic: object) => [{ id: "d", name: "D", logic: { kind: "table", id: "t", ...logic } }];
  const doc = fromWire({
    facts: [{ id: "f1", name: "weight kg", type: "number", allowed: "> 0" }],
    decisions: decision({ outputs: [{ id: "o" }], rules: [{ id: "blank", then: [""] }] }),
  });
  const imported = fromWire({
    facts: [{ id: "f1", name: "Weight kg", type: "number" }, { id: "f2", name: "Zone", type: "string" }],
    decisions: decision({
      inputs: [{ id: "a", expression: "Weight kg", label: "Weight (kg)" }, { id: "b", expression: "Zone" }],
      outputs: [{ id: "o", name: "Fee" }],
      rules: [{ id: "R1", when: ["< 5", '"EU"'], then: ["4"] }],
    }),
  });
  const table = doc.decisions[0].logic as Table;
  ok(isEmptyTable(table));
  adoptTable(doc, table, imported, readHeadings(headingsIn(imported), vocabularyOf(doc, table)));
  ok(!isEmptyTable(table));
  deepStrictEqual(doc.facts.map(({ name, allowed }) => [name, allowed]), [["weight kg", "> 0"], ["Zone", ""]]);
  deepStrictEqual(new Set(doc.facts.map(({ id }) => id)).size, 2);
  deepStrictEqual(table.inputs.map(({ expression }) => expression), ["weight kg", "Zone"]);
  const [{ when, then }] = tableToWire(table).rules;
  deepStrictEqual([when, then], [["< 5", '"EU"'], ["4"]]);
});
