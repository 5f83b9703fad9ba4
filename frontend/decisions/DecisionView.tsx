/** The open decision: a table, a formula, or logic that is only shown. */

import type { LiteralExpression } from "../api.gen.ts";
import { problemsOf } from "../grid/marks.ts";
import { TableView } from "../grid/TableView.tsx";
import { type Decision, isTable } from "../model/document.ts";
import { changeDecision, names } from "../model/store.ts";
import { page } from "../sync/server.ts";
import { Button } from "../widgets/buttons.tsx";
import { ProblemMessages } from "../widgets/fields.tsx";
import { TypedFormula } from "../widgets/Formula.tsx";
import { MeasureFields } from "../widgets/MeasureFields.tsx";
import { Pairs } from "../widgets/Pairs.tsx";
import { newLogic } from "./edits.ts";

export function DecisionView({ decision }: { decision: Decision }) {
  const { id, name, logic } = decision;
  const problems = problemsOf();
  if (isTable(logic)) return <TableView />;
  const start = (kind: string) => changeDecision((draft) => draft.logic = newLogic(kind));
  return (
    <div class="logic stack" tabIndex={logic && logic.kind !== "literal" ? 0 : undefined}>
      {logic?.kind === "literal" && (
        <>
          <p class="muted">This decision is one formula. It can use the facts and the other decisions by name.</p>
          <TypedFormula
            label={`The formula of ${name}`}
            hint="Such as: =ROUND(price * quantity, 2)"
            value={logic.text ?? ""}
            names={names.value.filter((other) => other !== name)}
            span={problems[0]?.place.span}
            onInput={(text) => changeDecision((draft) => (draft.logic as LiteralExpression).text = text, id)}
          />
          <fieldset disabled={page.readonly}>
            <MeasureFields
              value={decision}
              onChange={(changes) => changeDecision((draft) => Object.assign(draft, changes), id + "unit")}
            />
          </fieldset>
        </>
      )}
      {logic && logic.kind !== "literal" && (
        <>
          <p class="notice">This kind of logic ({logic.kind}) runs and is kept as it is. Edit it in a DMN tool.</p>
          <Boxed value={logic} />
        </>
      )}
      {!logic && !page.readonly && (
        <div class="actions">
          <Button onClick={() => start("table")}>Start a table</Button>
          <Button onClick={() => start("literal")}>Write a formula</Button>
        </div>
      )}
      <ProblemMessages problems={problems} />
    </div>
  );
}

/** Any boxed expression, as nested boxes. */
function Boxed({ value }: { value: unknown }) {
  if (typeof value !== "object" || !value) return <code class="lines">{String(value)}</code>;
  if (Array.isArray(value)) return <div class="boxes">{value.map((item, n) => <Boxed key={n} value={item} />)}</div>;
  const { id: _, kind, ...parts } = value as Record<string, unknown>;
  if (kind === "literal") return <Boxed value={parts.text ?? ""} />;
  const rows = Object.entries(parts).map(([key, part]) => [key.replaceAll("_", " "), <Boxed key={key} value={part} />]);
  return <Pairs class="boxed" rows={rows} />;
}
