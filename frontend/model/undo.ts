/** Taking back a step of one's own, in a document that others have changed since. */

import { deepEqual } from "fast-equals";
import type { Doc, Table } from "./document.ts";
import { type IdMatches, withTheirIds } from "./idMatches.ts";
import { type Conflict, merge, ORDER } from "./merge.ts";
import type { Selection } from "./selection.ts";
import { isFields, keyOf, partAt, shareStructure } from "./tree.ts";

/** The document on either side of some change. */
export interface Change {
  before: Doc;
  after: Doc;
}

export interface Step extends Change {
  /** What was open and selected before it. */
  decision: string;
  selection: Selection;
  /** Others' changes that came in after it. */
  remoteChanges: Change[];
  group?: string;
  time: number;
}

/** The step, once it knows of someone else's change. It grows no further, or undoing it would take that back too. */
export function withRemoteChange(step: Step, remoteChange: Change, matches: IdMatches): Step {
  const last = step.remoteChanges.at(-1);
  return {
    ...step,
    before: withTheirIds(step.before, matches),
    after: withTheirIds(step.after, matches),
    decision: matches.get(step.decision) ?? step.decision,
    remoteChanges: last?.after === remoteChange.before
      ? step.remoteChanges.with(-1, { before: last.before, after: remoteChange.after })
      : [...step.remoteChanges, remoteChange],
    group: undefined,
  };
}

/** The document without the step, but with all that others have done since. `spared` if some of it had to stay. */
export function revert(step: Step, doc: Doc): { reverted: Doc; spared: boolean } {
  const spared: Conflict[] = [];
  const reverted = merge(step.after, step.before, doc, (conflict) => {
    // Not every difference is someone else's: typed text has become FEEL since, too.
    if (!step.remoteChanges.some((remoteChange) => touches(remoteChange, conflict.path))) return "mine";
    spared.push(conflict);
    return "theirs";
  });
  // A column that has to stay needs the fact that came with it.
  const whole = spared.some(({ path, mine, theirs }) =>
    mine === undefined && isFields(theirs) && path.at(-2) !== "rules"
  );
  return { reverted: whole ? doc : shareStructure(doc, reverted), spared: spared.length > 0 };
}

function touches({ before, after }: Change, path: string[]): boolean {
  const [field, last] = path.slice(-2);
  function within(doc: Doc): unknown {
    if (last === ORDER) return (partAt(doc, path.slice(0, -1)) as unknown[] | undefined)?.map(keyOf);
    if (last === "hit_policy") return [partAt(doc, path), partAt(doc, path.with(-1, "aggregation"))];
    if (field !== "inputs" && field !== "outputs") return partAt(doc, path);
    const rules = (partAt(doc, path.slice(0, -2)) as Table | undefined)?.rules ?? [];
    const filled = rules.filter(({ cells }) => last in cells);
    return [partAt(doc, path), Object.fromEntries(filled.map(({ id, cells }) => [id, cells[last]]))];
  }
  return !deepEqual(within(before), within(after));
}
