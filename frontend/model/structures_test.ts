/// <reference lib="deno.ns" />

import { deepStrictEqual as equal } from "node:assert";
import type { Shape } from "../api.gen.ts";
import { parse } from "../testing/engine.ts";
import { ROWS, TYPED } from "./parsed.ts";
import { type Data, dataOf, structureOf, textOf } from "./structures.ts";

const plain = (type: string): Shape => ({ type, allowed: "", fields: [] });
const line = {
  ...plain("context"),
  fields: [{ ...plain("string"), name: "kind" }, { ...plain("list"), name: "in tags" }],
};
const lines = { ...plain("list"), item: line };
const order = { ...plain("context"), fields: [{ ...plain("date"), name: "day" }, { ...lines, name: "lines" }] };

Deno.test("a value is taken apart as far as it has inputs, and put together as it was", () => {
  const feel =
    '{"day": date("2027-01-01"), "lines": [{"kind": "a, \\"b\\": {", "in tags": [1, -2.5]}, {"kind": null}]}';
  parse(feel, "[{kind: true, in tags: []}]");
  const data = dataOf(feel, order) as Map<string, Data>;
  equal(data.get("lines"), [
    new Map([["kind", '"a, \\"b\\": {"'], ["in tags", "[1, -2.5]"]]),
    new Map([["kind", "null"]]),
  ]);
  equal(textOf(data, order), feel);
  equal(dataOf("[{kind: true, in tags: []}]", lines), [new Map([["kind", "true"], ["in tags", "[]"]])]);
});

Deno.test("an empty list is not one that was left out", () => {
  parse("[]");
  equal([dataOf("[]", lines), textOf([], lines), dataOf("", lines), textOf("", lines)], [[], "[]", "", ""]);
});

Deno.test("what the inputs cannot show stays one text", () => {
  const texts = ["[{kind: 1 + 1}]", "[{kind: 1}", "[{kind: 1}] x", "[{kind: 1},]", "for n in 1..2 return {}"];
  parse(...texts, '[{"other": 1}]');
  for (const feel of texts) {
    equal(dataOf(feel, lines), feel);
  }
  equal(dataOf('[{"other": 1}]', lines), ['{"other": 1}']);
});

Deno.test("typed text waits in its place, with its field's type, until it is read", () => {
  const data = [new Map([["kind", '"a"']]), new Map([["kind", `${TYPED}b`]])];
  const text = textOf(data, lines);
  equal(dataOf(text, lines), data);
  const parts = JSON.parse(text.slice(ROWS.length));
  equal(parts[1].subject.type, "string");
  equal(structureOf(parts.with(1, { ...parts[1], value: '"b"' })), '[{"kind": "a"}, {"kind": "b"}]');
});
