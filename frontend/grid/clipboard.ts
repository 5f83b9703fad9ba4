/**
 * Blocks of cells as spreadsheets put them on the clipboard.
 *
 * A CSV reader does not fit. Excel wraps a cell in quotes only if it holds a line break or a tab, so the quotes of
 * `"gold"` belong to the cell, and taking them off would turn a FEEL string into a name.
 */

const WRAPPED = /"([^"]*(?:""[^"]*)*)"(?=[\t\n]|$)/y;
const BARE = /[^\t\n]*/y;

export function readBlock(clipboard: string): string[][] {
  const text = clipboard.replace(/\r\n?/g, "\n").replace(/\n$/, "");
  const block: string[][] = [[]];
  for (let at = 0; at <= text.length; at++) {
    WRAPPED.lastIndex = BARE.lastIndex = at;
    const wrapped = WRAPPED.exec(text);
    const isWrapped = wrapped && /[\t\n"]/.test(wrapped[1]);
    const [whole] = isWrapped ? wrapped : BARE.exec(text)!;
    block.at(-1)!.push(isWrapped ? wrapped[1].replaceAll('""', '"') : whole);
    at += whole.length;
    if (text[at] === "\n") block.push([]);
  }
  return block;
}

export function writeBlock(block: string[][], clipboard: DataTransfer): void {
  const wrap = (cell: string) => /^"|[\t\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
  clipboard.setData("text/plain", block.map((row) => row.map(wrap).join("\t") + "\n").join(""));
  clipboard.setData(
    "text/html",
    `<table>${block.map((row) => `<tr>${row.map(htmlCell).join("")}</tr>`).join("")}</table>`,
  );
}

/** Excel prefers the HTML form, where a cell can be marked as text, so that `=1+1` or `1,2` stays as it is. */
function htmlCell(cell: string): string {
  const text = cell.replaceAll("&", "&amp;").replaceAll("<", "&lt;")
    .replaceAll("\n", '<br style="mso-data-placement:same-cell">');
  return /^-?\d{1,9}(\.\d{1,6})?$/.test(cell) ? `<td>${text}</td>` : `<td style='mso-number-format:"\\@"'>${text}</td>`;
}
