/** Numbers with their unit or currency. `Measure.show` in dmn/measures.py gives the same text on the server's pages. */

import type { Measure } from "./document.ts";

const SHARED_SIGNS = new Map([["$", 2], ["¥", 0]]);
const CODES = new Set(Intl.supportedValuesOf("currency"));
const currencies = new Map<string, { sign: string; decimals: number }>();

/** The sign and the usual decimals of a unit that is a currency. */
export function currency(unit: string): { sign: string; decimals: number } | undefined {
  if (SHARED_SIGNS.has(unit)) return { sign: unit, decimals: SHARED_SIGNS.get(unit)! };
  if (CODES.has(unit) && !currencies.has(unit)) {
    const format = new Intl.NumberFormat("en", { style: "currency", currency: unit });
    const sign = format.formatToParts(0).find(({ type }) => type === "currency")!.value;
    currencies.set(unit, { sign, decimals: format.resolvedOptions().maximumFractionDigits! });
  }
  return currencies.get(unit);
}

/** `1234.5` as `€1,234.50`. It works on the digits, so none is ever rounded away. Other text stays as it is. */
export function showNumber(text: string, { unit = "", decimals }: Measure): string {
  const found = /^(-?)(\d*)(?:\.(\d+))?$/.exec(text);
  if (!found || !/\d/.test(text) || (!unit && decimals == null)) return text;
  const money = currency(unit);
  const whole = BigInt(found[2]).toLocaleString("en", { useGrouping: Boolean(unit) });
  const fraction = (found[3] ?? "").replace(/0+$/, "").padEnd(decimals ?? money?.decimals ?? 0, "0");
  const digits = fraction ? `${whole}.${fraction}` : whole;
  if (money) return `${found[1]}${money.sign}${/\p{L}$/u.test(money.sign) ? "\u00a0" : ""}${digits}`;
  return `${found[1]}${digits}${unit && unit !== "%" ? "\u00a0" : ""}${unit}`;
}
