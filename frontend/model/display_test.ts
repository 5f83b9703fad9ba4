/// <reference lib="deno.ns" />

import { deepStrictEqual } from "node:assert";
import { parse } from "../testing/engine.ts";
import { clipboardText, display, editText, typedAgain } from "./display.ts";
import { TYPED } from "./parsed.ts";

parse(
  ...["member", '"member"', '"=member"', '"food or drink"', "> other", "> limit", "10 - 2", "[1..5]", "=VLOOKUP(a)"],
  ...['"1st class"', '"007"', '"N/A"', '"5-10"', '"50%"', '"R&D"', '"Thanks, come again!"', '"yes"', '"2,5"', "null"],
  ...['"Washington, D.C."', '"a;b"', '"Washington", "D.C."', '"> 1", "000"', '"1", "000 - 2", "500"', '"0-1", "500"'],
  ...['"101", "102"', '"4,50"'],
);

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
  ) deepStrictEqual([editText(feel, type), clipboardText(feel, type)], [edited, copied]);
});

Deno.test("a text reopens without quotes wherever it would be read the same", () => {
  for (const text of ["1st class", "007", "N/A", "5-10", "50%", "R&D"]) {
    deepStrictEqual(editText(`"${text}"`, "string"), text);
  }
  deepStrictEqual(editText('"Thanks, come again!"', "string", false), "Thanks, come again!");
  deepStrictEqual([editText('"007"', ""), editText('"yes"', ""), editText('"2,5"', "number")], ['"007"', "yes", "2,5"]);
});

Deno.test("in a condition, one text with a comma does not look like two", () => {
  for (const feel of ['"Washington, D.C."', '"a;b"']) {
    deepStrictEqual([display(feel, "string", {}, true).text, editText(feel, "string")], [feel, feel]);
  }
  deepStrictEqual(display('"Washington", "D.C."', "string", {}, true).text, "Washington, D.C.");
});

Deno.test("a number with thousands that was typed as text does not become two numbers", () => {
  deepStrictEqual(typedAgain('"> 1", "000"'), `${TYPED}> 1,000`);
  deepStrictEqual(typedAgain('"1", "000 - 2", "500"'), `${TYPED}1,000 - 2,500`);
  deepStrictEqual(typedAgain('"0-1", "500"'), '"0-1", "500"');
  deepStrictEqual(typedAgain('"101", "102"'), `${TYPED}101, 102`);
  deepStrictEqual(typedAgain('"4,50"'), `${TYPED}4,50`);
});

Deno.test("a text that the server has not parsed yet is shown, edited and copied as a formula", () => {
  const feel = '"new", "unseen"';
  deepStrictEqual([display(feel).text, editText(feel, "string"), clipboardText(feel)], [feel, `=${feel}`, `=${feel}`]);
});
