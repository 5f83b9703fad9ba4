/** Numbers with their unit or currency. `Measure.show` in engine/dmn/measures.py gives the same text on the server's pages. */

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

/** The measure with a unit that someone typed. The decimals follow a currency, unless they were chosen otherwise. */
export function withUnit({ unit: former = "", decimals }: Measure, typed: string): Measure {
  const text = typed.trimStart();
  const unit = currency(text.trim()) ? text.trim() : spelledCurrency(text.trim()) ?? text;
  const usual = (one: string) => one === "¥" ? undefined : currency(one)?.decimals;
  const follows = decimals == null || decimals === usual(former);
  return { unit, decimals: follows ? usual(unit) ?? null : decimals };
}

/** `EUR` for `€` or `eur`. Other codes count only in capitals, since many are words too, such as "cup". */
function spelledCurrency(text: string): string | undefined {
  if (/^(eur|usd|gbp|chf|jpy)$/i.test(text)) return text.toUpperCase();
  return /\p{Sc}/u.test(text) ? CODES.values().find((code) => currency(code)!.sign === text) : undefined;
}
