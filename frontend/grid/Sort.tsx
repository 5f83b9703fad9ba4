/** Sorting the rules by a column. Where that could change answers, the author chooses. */

import { signal } from "@preact/signals";
import { deepEqual } from "fast-equals";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Sorting } from "../api.gen.ts";
import { type Table, tableToWire } from "../model/document.ts";
import { notice, table } from "../model/store.ts";
import { sync } from "../sync/autosave.ts";
import { call } from "../sync/server.ts";
import { Dialog } from "../widgets/Dialog.tsx";
import { Radio } from "../widgets/fields.tsx";
import { setRules } from "./edits.ts";
import { active, activeColumn, select } from "./view.ts";

const asking = signal<Sorting & { sorted: Table; title: string } | undefined>(undefined);

const isUnchanged = (order: number[]) => order.every((from, to) => from === to);

export async function sortRules(descending: boolean): Promise<void> {
  const { id, role, title } = activeColumn.value;
  const opened = table.value!.id;
  // Saving first turns what was typed into values.
  await sync();
  const sorted = table.value;
  if (sorted?.id !== opened) return;
  try {
    const column = role === "reason" ? null : id;
    const { full, safe, swapped } = await call<Sorting>("sort", { table: tableToWire(sorted), column, descending });
    if (isUnchanged(full)) notice.value = "The rules are in this order already.";
    else if (deepEqual(full, safe)) reorder(sorted, full);
    else asking.value = { full, safe, swapped, sorted, title };
  } catch (failure) {
    notice.value = `The rules were not sorted. ${(failure as Error).message}`;
  }
}

function reorder(sorted: Table, order: number[]): void {
  if (!deepEqual(table.value, sorted)) {
    notice.value = "The table changed meanwhile, so the rules were not sorted. Sort them again.";
    return;
  }
  const { rules } = table.value!;
  setRules(order.map((from) => rules[from]));
  select({ x: active.value.x, y: 0 });
}

export function SortQuestion() {
  useLayoutEffect(() => () => void (asking.value = undefined), []);
  return asking.value ? <Question {...asking.value} /> : null;
}

function Question({ full, safe, swapped, sorted, title }: NonNullable<typeof asking.value>) {
  const helps = safe !== null && !isUnchanged(safe);
  const [order, setOrder] = useState(helps ? safe : undefined);
  const choice = (mine: number[], label: string, effect: string) => (
    <Radio
      name="order"
      label={label}
      notes={[effect]}
      value={order === mine}
      onChange={() => setOrder(mine)}
    />
  );
  const close = () => asking.value = undefined;
  return (
    <Dialog title={`Sort by ${title}`} action="Sort" edits close={close} onSubmit={() => reorder(sorted, order!)}>
      <p>
        In this table, the order of the rules counts when several match. {swapped
          ? `Sorting would swap rules that may match the same facts, such as ${swapped[0] + 1} and ${swapped[1] + 1}.`
          : "It is too large to tell whether sorting would swap such rules."}
        {safe && !helps && " To keep every answer, they have to stay as they are."}
      </p>
      {helps && choice(safe, "Keep every answer", "Such rules keep their order, and the rest are sorted around them.")}
      {choice(full, "Sort all rules anyway", "Some facts may then get another answer.")}
    </Dialog>
  );
}
