/// <reference lib="deno.ns" />

import { nameFrom } from "./headings.ts";

const NAMES = ["amount", "limit", "a/b"];
const CASES = {
  "Trip length (days)": "Trip length days",
  "Is member?": "Is member",
  "amount in EUR": "amount in EUR",
  "amount (EUR)": "amount EUR",
  "Rate %": "Rate percent",
  "e-mail": "e-mail",
  "2nd driver": "_2nd driver",
  "a/b": "a/b",
  "amount * 2": null,
  "amount/limit": null,
  "amount-5": null,
  "order.total": null,
  "string length (amount)": null,
  "amount in (1, 2)": null,
  "true": null,
  "": null,
};

Deno.test("a heading names a fact, and a formula does not", () => {
  for (const [text, expected] of Object.entries(CASES)) {
    const { name, isName } = nameFrom(text, NAMES, ["string length"]);
    if (name !== (expected ?? text) || isName !== (expected !== null)) throw new Error(`${text} gave ${name}`);
  }
});
