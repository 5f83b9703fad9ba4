/** The selected rule in words, below the first problem of its cell, its column, the rule or the table. */

import type * as api from "../api.gen.ts";
import { tableToWire } from "../model/document.ts";
import { TYPED } from "../model/parsed.ts";
import { isEmptyTable } from "../model/paste.ts";
import { columnMeasures } from "../model/resolve.ts";
import { decision, doc, names, table } from "../model/store.ts";
import { page } from "../sync/server.ts";
import { ProblemMessages } from "../widgets/fields.tsx";
import { useReply } from "../widgets/hooks.ts";
import { countWords } from "./FiredCounts.tsx";
import { problemsOf, unreached } from "./marks.ts";
import * as view from "./view.ts";

export function Sentence() {
  const row = view.activeRow.value;
  const column = view.activeColumn.value.id;
  const settled = row && !Object.values(row.rule.cells).some((text) => text.startsWith(TYPED));
  const measures = [...columnMeasures({ ...table.value!, rules: [] }, doc.value)];
  const question = settled && {
    table: tableToWire({ ...table.value!, rules: [row.rule] }),
    name: decision.value!.name,
    names: names.value,
    measures: Object.fromEntries(measures.map(([id, { unit = "", decimals = null }]) => [id, [unit, decimals]])),
  };
  const reply = useReply<api.Sentence>("sentence", question || undefined, 80);
  const [ofCell, ofRule] = row ? [problemsOf(row.rule.id, column), problemsOf(row.rule.id)] : [[], []];
  // A table that nobody has begun says how to start, which is all that its problem would say.
  const ofTable = isEmptyTable(table.value!) ? [] : problemsOf();
  // A rule can overlap with hundreds of others, which would push its sentence out of sight.
  const [first, ...more] = [...ofCell, ...problemsOf("", column), ...ofRule, ...ofTable];
  const problems = first
    ? [{ ...first, hint: first.hint + (more.length ? ` (${more.length} more under Problems)` : "") }]
    : [];
  return (
    <div class="sentence" tabIndex={0} role="group" aria-label="The selected rule in words">
      <ProblemMessages problems={problems} />
      {row
        ? (
          <p>
            <strong>Rule {row.index + 1}.</strong> <span id="sentence">{reply?.sentence}</span>{" "}
            <span class="muted">{row.rule.reason}</span>{" "}
            {unreached.value.has(row.rule.id) && <span class="badge">No test case reaches it</span>}{" "}
            {countWords(row.rule.id) && <span class="badge">{countWords(row.rule.id)}</span>}
          </p>
        )
        : (
          <p class="muted">
            {page.readonly ? "There are no rules." : "Type in this row, or paste rows from Excel, to add rules."}
          </p>
        )}
    </div>
  );
}
