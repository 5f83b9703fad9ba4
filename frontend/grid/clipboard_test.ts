/// <reference lib="deno.ns" />

import { deepStrictEqual } from "node:assert";
import { readBlock, writeBlock } from "./clipboard.ts";

/** Excel leaves attributes unquoted, breaks lines within tags, and puts a style sheet before the table. */
const excel = (rows: string) =>
  `<html xmlns:o="urn:schemas-microsoft-com:office:office"\r\nxmlns:x="urn:schemas-microsoft-com:office:excel">
<head><meta name=ProgId content=Excel.Sheet><style><!--td\r\n\t{mso-ignore:padding;}\r\n--></style></head><body>
<table border=0 cellpadding=0 cellspacing=0 width=192 style='border-collapse:\r\n collapse;width:144pt'>
<!--StartFragment-->\r\n <col width=64 span=3 style='width:48pt'>${rows}<!--EndFragment--></table></body></html>`;

const sheets = (rows: string) =>
  `<meta charset='utf-8'><google-sheets-html-origin><style type="text/css"><!--td {border: 1px solid #cccccc;}` +
  `br {mso-data-placement:same-cell;}--></style><table xmlns="http://www.w3.org/1999/xhtml" cellspacing="0" ` +
  `data-sheets-root="1"><colgroup><col width="100"/><col width="100"/></colgroup><tbody>${rows}</tbody></table>`;

Deno.test("Excel ends each row with CRLF, and wraps only cells that hold a line break", () => {
  const text = 'gold\t $1,000.00 \t"Two\nlines, ""quoted"""\r\n"a", "b"\t15%\t5" pipe\r\n"gold"\t\t\r\n';
  deepStrictEqual(readBlock(text).cells, [
    ["gold", " $1,000.00 ", 'Two\nlines, "quoted"'],
    ['"a", "b"', "15%", '5" pipe'],
    ['"gold"', "", ""],
  ]);
});

Deno.test("Google Sheets ends the last row with nothing, and Excel for Mac parts rows with CR", () => {
  for (const text of ['a\t"x\ny"\n\tTRUE', 'a\t"x\ny"\r\tTRUE']) {
    deepStrictEqual(readBlock(text).cells, [["a", "x\ny"], ["", "TRUE"]]);
  }
});

Deno.test("one cell is one cell, also when it is empty", () => {
  deepStrictEqual(readBlock("\r\n").cells, [[""]]);
  deepStrictEqual(readBlock("Washington, D.C.\r\n").cells, [["Washington, D.C."]]);
  deepStrictEqual(readBlock("5", '<span data-sheets-root="1">5</span>').cells, [["5"]]);
});

Deno.test("each cell of a merged range gets its value, and a blank cell stays blank", () => {
  const fromExcel = excel(`
 <tr height=20 style='height:15.0pt'>\r\n  <td rowspan=2 height=40 class=xl65 width=64\r\n  style='width:48pt'>EU</td>
  <td colspan=2 class=xl65>5</td>\r\n </tr>
 <tr height=20>\r\n  <td height=20></td>\r\n  <td align=right>7</td>\r\n </tr>
 <![if supportMisalignedColumns]>\r\n <tr height=0 style='display:none'><td width=64></td></tr>\r\n <![endif]>`);
  const fromSheets = sheets(
    `<tr style="height:21px;"><td style="overflow:hidden;" rowspan="2" colspan="1"><span><div>EU</div></span></td>` +
      `<td rowspan="1" colspan="2">5</td></tr><tr style="height:21px;"><td></td><td>7</td></tr>`,
  );
  for (const [text, html] of [["EU\t5\t\r\n\t\t7\r\n", fromExcel], ["EU\t5\t\n\t\t7", fromSheets]]) {
    deepStrictEqual(readBlock(text, html), {
      cells: [["EU", "5", "5"], ["EU", "", "7"]],
      merged: [[0, 2, 0, 1], [1, 0, 0, 0]],
    });
  }
});

Deno.test("text that only runs on into the next cell is not merged", () => {
  const html = excel("<tr><td colspan=2 width=128 style='height:15.0pt;mso-ignore:colspan'>A long name</td></tr>");
  deepStrictEqual(readBlock("A long name\t\r\n", html), { cells: [["A long name", ""]], merged: [] });
});

Deno.test("quotes in neighbouring cells do not join them", () => {
  const html = excel("<tr><td>&quot;5</td><td>6&quot;</td></tr>");
  deepStrictEqual(readBlock('"5\t6"\r\n', html).cells, [['"5', '6"']]);
});

Deno.test("what is copied is pasted unchanged, and reaches Excel as text", () => {
  const cells = [['"gold", "silver"', "=member", "1,2"], ["a\tb", 'two\n"lines" <tr>', ""]];
  const copied: Record<string, string> = {};
  writeBlock(cells, { setData: (type, text) => copied[type] = text });
  deepStrictEqual(readBlock(copied["text/plain"], copied["text/html"]).cells, cells);
  deepStrictEqual(copied["text/html"].includes(`<td style='mso-number-format:"\\@"'>=member</td>`), true);
});
