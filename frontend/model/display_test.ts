/// <reference lib="deno.ns" />

import { deepStrictEqual } from "node:assert";
import { editable, TYPED, written } from "./display.ts";

Deno.test("a formula is edited and copied with its equals sign, and a text without", () => {
  for (
    const [feel, type, edited, copied = edited] of [
      ["member", "string", "=member"],
      ['"member"', "string", "member", '"member"'],
      ['"=member"', "string", '"=member"'],
      ['"food or drink"', "string", '"food or drink"'],
      ["> other", "string", "= > other"],
      ["> limit", "number", "> limit"],
      ["10 - 2", "number", "=10 - 2"],
      ["[1..5]", "number", "1 to 5", "[1..5]"],
      ["=VLOOKUP(a)", "number", "=VLOOKUP(a)"],
      ["null", "string", "null"],
      [`${TYPED}=member`, "string", "=member"],
    ]
  ) deepStrictEqual([editable(feel, type), written(feel, type)], [edited, copied]);
});
