/// <reference lib="deno.ns" />

import { deepStrictEqual as equal } from "node:assert";
import { parse } from "../testing/engine.ts";
import { display } from "./display.ts";
import { fromWire, type Table } from "./document.ts";
import { showNumber, withUnit } from "./measures.ts";
import { columnMeasures } from "./resolve.ts";

parse("[5..1000)", "amount * 2", '"5"', "0.5", "0.125");

const EUR = { unit: "EUR", decimals: 2 };

Deno.test("a number is shown with its unit, and no digit is rounded away", () => {
  const shown = (text: string, unit: string, decimals?: number) =>
    showNumber(text, { unit, decimals }).replace("\u00a0", " ");
  equal(shown("1234.5", "EUR", 2), "€1,234.50");
  equal(shown("-.5", "USD"), "-$0.50");
  equal(shown("12", "CHF", 2), "CHF 12.00");
  equal(shown("1200.00", "JPY"), "¥1,200");
  equal(shown("14.9985", "GBP", 2), "£14.9985");
  equal(shown("12345678901234567890.1", "kg"), "12,345,678,901,234,567,890.1 kg");
  equal(shown("15", "%", 1), "15.0%");
  equal(shown("2027", "", 0), "2027");
});

Deno.test("a condition shows the unit at each bound, and a formula stays as it is", () => {
  equal(display("[5..1000)", "number", EUR).text, "≥ €5.00 and < €1,000.00");
  equal(display("amount * 2", "number", EUR).text, "amount * 2");
  equal(display('"5"', "string", EUR).text, "5");
});

Deno.test("decimals follow a typed currency, unless they were chosen", () => {
  equal(withUnit({}, "€"), EUR);
  equal(withUnit({}, "eur"), EUR);
  equal(withUnit({}, "$"), { unit: "$", decimals: 2 });
  equal(withUnit(EUR, "JPY"), { unit: "JPY", decimals: 0 });
  equal(withUnit(EUR, "cup"), { unit: "cup", decimals: null });
  equal(withUnit({ unit: "EUR", decimals: 4 }, "USD"), { unit: "USD", decimals: 4 });
});

Deno.test("a condition takes the unit of the fact, field or result that it tests", () => {
  const tested = ["amount", "order.weight", "line.price", "Fee", "Pair.tax", "Count", "amount * 2"];
  const gives = (name: string, outputs: object[], more = {}) => ({ name, logic: { kind: "table", outputs, ...more } });
  const doc = fromWire({
    types: [
      { name: "Money", type: "number", ...EUR },
      { name: "Line", collection: true, fields: [{ name: "price", type: "Money" }] },
      { name: "Order", fields: [{ name: "weight", type: "number", unit: "kg" }, { name: "lines", type: "Line" }] },
    ],
    facts: [{ name: "amount", type: "number", unit: "USD" }, { name: "order", type: "Order" }],
    decisions: [
      gives("Top", [{ id: "rate" }], {
        each: { items: "order.lines", variable: "line", combine: "SUM" },
        inputs: tested.map((expression) => ({ id: expression, expression })),
        rules: [{ then: ["0.5"] }, { then: ["0.125"] }],
      }),
      gives("Fee", [{ unit: "GBP" }]),
      gives("Pair", [{ name: "net" }, { name: "tax", unit: "CHF" }]),
      gives("Count", [{ unit: "GBP" }], { aggregation: "COUNT" }),
    ],
  });
  const measures = columnMeasures(doc.decisions[0].logic as Table, doc);
  equal(tested.map((id) => measures.get(id)!.unit), ["USD", "kg", "EUR", "GBP", "CHF", undefined, undefined]);
  equal(measures.get("rate")!.decimals, 3);
});
