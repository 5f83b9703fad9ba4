/** What someone calls a column, as the name of a fact. An imported sheet's headings are named the same way. */

const FORMULA =
  /["*+<>=[\]{}]|\s[-/]\s|\w\.\w|[a-z]\(.*,|^if .* then |\bin \(|\bbetween \d|^(true|false|null|[\d\s.-]*)$/;
const NOT_IN_A_NAME = /[^\p{L}\p{N}_'-]+|(?<![\p{L}\p{N}])['-]|['-](?![\p{L}\p{N}])/gu;

function isFormula(text: string, names: string[], functions: string[]): boolean {
  const called = /^([a-z ]+?) ?\(/.exec(text)?.[1] ?? "";
  const operands = text.split(/ (?:and|or|in) |[-/()]/).map((part) => part.trim()).filter(Boolean);
  const computes = operands.length > 1 && operands.some((part) => names.includes(part)) &&
    operands.every((part) => names.includes(part) || /^\d+$/.test(part));
  return FORMULA.test(text) || computes || functions.includes(called);
}

/** `Weight (kg)` gives `Weight kg`. A formula, or a name that is known already, stays as it is. */
export function nameFrom(text: string, names: string[], functions: string[]): { name: string; isName: boolean } {
  if (names.includes(text)) return { name: text, isName: true };
  const name = text.replaceAll("%", " percent ").replace(NOT_IN_A_NAME, " ").replace(/ +/g, " ").trim();
  if (!name || isFormula(text, names, functions)) return { name: text, isName: false };
  return { name: name.replace(/^\d/, "_$&"), isName: true };
}
