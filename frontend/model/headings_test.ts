/// <reference lib="deno.ns" />

import { deepStrictEqual } from "node:assert";
import { readHeadings } from "../testing/engine.ts";
import { fromWire, type Table } from "./document.ts";
import { isObvious, verbatim, vocabularyOf } from "./headings.ts";

const doc = fromWire({
  facts: [
    ...["amount", "limit", "a/b", "Weight kg", "vol", "order_total"].map((name) => ({ id: name, name })),
    { id: "distance", name: "Distance", unit: "km" },
  ],
  decisions: [{
    id: "fee",
    name: "Fee",
    logic: { kind: "table", inputs: [{ id: "c", expression: "vol", label: "Volume (l)" }], outputs: [{ id: "o" }] },
  }],
});

function check(kind: string, cases: Record<string, string>): void {
  const table = { ...doc.decisions[0].logic as Table, id: "another" };
  const texts = Object.keys(cases);
  readHeadings(texts, vocabularyOf(doc, table)).forEach((read, n) => {
    const name = read.kind === "formula" ? texts[n] : read.name;
    deepStrictEqual({ name, kind: read.kind }, { name: cases[texts[n]], kind });
  });
}

Deno.test("a heading names a new fact", () =>
  check("new", {
    "Trip length (days)": "Trip length days",
    "Weight [lb]": "Weight lb",
    "Is member?": "Is member",
    "amount in EUR": "amount in EUR",
    "Rate %": "Rate percent",
    "Price/kg": "Price kg",
    "Age >= 18?": "Age 18",
    "date (local)": "date local",
    "amount-5": "amount-5",
    "2nd driver": "_2nd driver",
    "true": "_true",
  }));

Deno.test("a heading finds the fact that it already stands for", () =>
  check("known", {
    "a/b": "a/b",
    "Weight (kg)": "Weight kg",
    "weight [KG]": "Weight kg",
    "Volume (l)": "vol",
    "Order total": "order_total",
    "Distance (km)": "Distance",
    "Fee (€)": "Fee",
  }));

Deno.test("a formula is no name", () => {
  const texts = ["=amount-5", "amount * 2", "amount/limit", "amount.net", "string length(amount)", "amount in (1, 2)"];
  check("formula", Object.fromEntries(texts.map((text) => [text, text])));
});

Deno.test("where the page does not ask the server, the server would say the same", () => {
  const vocabulary = vocabularyOf(doc, doc.decisions[0].logic as Table);
  const texts = [
    "age",
    "a/b",
    "trip length",
    "Größe 2",
    "Order total",
    "distance km",
    "volume l",
    "null",
    "a  b",
    "2nd",
  ];
  const obvious = texts.filter((text) => isObvious(text, vocabulary));
  deepStrictEqual(obvious, texts.slice(0, 4));
  deepStrictEqual(obvious.map((text) => verbatim(text, vocabulary)), readHeadings(obvious, vocabulary));
});
