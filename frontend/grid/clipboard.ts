/**
 * Blocks of cells as spreadsheets put them on the clipboard.
 *
 * A CSV reader does not fit. Excel wraps a cell in quotes only if it holds a line break or a tab, so the quotes of
 * `"gold"` belong to the cell, and taking them off would turn a FEEL string into a name.
 */

/** Each cell of a merged range holds its value. `merged` has the row and column of the further ones, then the first's. */
export interface Block {
  cells: string[][];
  merged: [number, number, number, number][];
}

const WRAPPED = /"([^"]*(?:""[^"]*)*)"(?=[\t\n]|$)/y;
const BARE = /[^\t\n]*/y;

/** The values come from the plain text. Only the HTML tells a merged cell from a blank one, which means "any". */
export function readBlock(text: string, html = ""): Block {
  const places = html.includes("<tr") ? placesIn(html) : [];
  const fits = (cells: string[][]) =>
    cells.length === places.length && cells.every((row, y) => row.length === places[y].length);
  const cells = cellsIn(text, /[\t\n"]/);
  // `"5` beside `6"` looks like one cell that holds a tab.
  const fitting = [cells, cellsIn(text, /\n/)].find(fits);
  if (!fitting) return { cells, merged: [] };
  const merged: Block["merged"] = [];
  places.forEach((row, y) =>
    row.forEach(([top, left], x) => {
      if (top === y && left === x) return;
      fitting[y][x] = fitting[top][left];
      merged.push([y, x, top, left]);
    })
  );
  return { cells: fitting, merged };
}

/** Quotes around a cell are taken off if `wraps` finds their cause in it. */
function cellsIn(clipboard: string, wraps: RegExp): string[][] {
  const text = clipboard.replace(/\r\n?/g, "\n").replace(/\n$/, "");
  const cells: string[][] = [[]];
  for (let at = 0; at <= text.length; at++) {
    WRAPPED.lastIndex = BARE.lastIndex = at;
    const wrapped = WRAPPED.exec(text);
    const isWrapped = wrapped && wraps.test(wrapped[1]);
    const [whole] = isWrapped ? wrapped : BARE.exec(text)!;
    cells.at(-1)!.push(isWrapped ? wrapped[1].replaceAll('""', '"') : whole);
    at += whole.length;
    if (text[at] === "\n") cells.push([]);
  }
  return cells;
}

/** For each place in an HTML table, the row and column of the cell that covers it. */
function placesIn(html: string): [number, number][][] {
  // Excel adds a hidden row of column widths below merged cells.
  const rows = html.replace(/<!\[if supportMisalignedColumns\]>.*?<!\[endif\]>/gs, "").split(/<tr\b/i).slice(1);
  const places = rows.map((): [number, number][] => []);
  rows.forEach((row, top) => {
    let left = 0;
    for (const [tag] of row.matchAll(/<t[dh]\b[^>]*>/gi)) {
      while (places[top][left]) left++;
      const [height, width] = [/\browspan="?(\d{1,5})/i, /\bcolspan="?(\d{1,3})/i].map((span) =>
        Number(span.exec(tag)?.[1] ?? 1)
      );
      // Excel also spans text that only runs on into the empty cells beside it.
      const spills = /mso-ignore:\s*colspan/.test(tag);
      for (let y = top; y < Math.min(top + height, rows.length); y++) {
        for (let x = left; x < left + width; x++) places[y][x] = spills ? [y, x] : [top, left];
      }
    }
  });
  return places;
}

export function writeBlock(block: string[][], clipboard: Pick<DataTransfer, "setData">): void {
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
