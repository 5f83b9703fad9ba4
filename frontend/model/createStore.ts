/** One editor's state: the document, what is open and selected, and the undo stack. It knows nothing of the page. */

import { batch, computed, signal } from "@preact/signals";
import { produce, setAutoFreeze } from "immer";
import { type Decision, type Doc, isTable, type Table } from "./document.ts";
import { type IdMatches, matchIds, withTheirIds } from "./idMatches.ts";
import { type Conflict, merge, type Resolver, type Side } from "./merge.ts";
import { cellAt, FIRST_CELL, follow, pointOf, type Selection } from "./selection.ts";
import { shareStructure } from "./tree.ts";
import { revert, type Step, withRemoteChange } from "./undo.ts";

// Freezing would walk every rule of a large table.
setAutoFreeze(false);

export interface ConflictPrompt {
  conflicts: Conflict[];
  docs: Doc[];
  answer(sides: Side[]): void;
}

/** Where the user is in some state of the document. */
interface Position {
  doc: Doc;
  decision: string;
  selection: Selection;
}

const UNDO_STEPS = 500;
const TYPING_PAUSE_MS = 1500;

export type Store = ReturnType<typeof createStore>;

export function createStore(initial: Doc, readonly = false) {
  const doc = signal(initial);
  const opened = signal(initial.entry);
  /** With `removed`, someone else removed the cell that the user chose, and the one that is shown only stands in. */
  const selection = signal<Selection & { removed?: Position }>(FIRST_CELL);
  const decision = computed<Decision | undefined>(() =>
    doc.value.decisions.find(({ id }) => id === opened.value) ?? doc.value.decisions[0]
  );
  const table = computed(() => isTable(decision.value?.logic) ? decision.value.logic : undefined);
  const names = computed(() => {
    const { facts, decisions, knowledge = [], services = [] } = doc.value;
    return [
      ...[...facts, ...decisions, ...knowledge, ...services].map(({ name }) => name),
      ...decisions.flatMap(({ aliases = {} }) => Object.keys(aliases)),
      ...table.value?.each ? [table.value.each.variable] : [],
    ];
  });

  /** Counts changes that the user did not type: a field that holds its own text then shows the document's again. */
  const externalChanges = signal(0);
  /** Counts open inputs whose text is not yet in the document. Others' changes wait, or they would be overwritten. */
  const pendingInputs = signal(0);
  const notice = signal("");
  const conflictPrompt = signal<ConflictPrompt | undefined>(undefined);
  const past = signal<Step[]>([]);
  const future = signal<Step[]>([]);

  const here = (): Position => ({ doc: doc.value, decision: decision.value?.id ?? "", selection: selection.value });

  /** Shows a document, with the same decision open and the same cells selected as at `from`. */
  function show(next: Doc, from: Position, still: boolean): void {
    doc.value = next;
    opened.value = from.decision;
    selection.value = { ...selectionIn(next, from), still };
  }

  /** Makes one undoable change. Changes of one `group` in quick succession, such as keystrokes, are undone together. */
  function change(recipe: (draft: Doc) => unknown, group?: string): void {
    changeTo(produce(doc.value, (draft) => void recipe(draft)), group);
  }

  function changeTo(after: Doc, group?: string): void {
    if (readonly || after === doc.value) return;
    const [from, rules] = [here(), table.value?.rules];
    const last = past.value.at(-1);
    const time = performance.now();
    const joins = group && last?.group === group && time - last.time < TYPING_PAUSE_MS;
    const start = joins
      ? last
      : { before: from.doc, decision: from.decision, selection: from.selection, remoteChanges: [] };
    batch(() => {
      past.value = [...past.value.slice(-UNDO_STEPS, joins ? -1 : undefined), { ...start, after, group, time }];
      future.value = [];
      notice.value = "";
      show(after, from, true);
      // Typing in the blank row makes it a rule, and the selection stays on that.
      const { anchor, head } = selection.value;
      const y = rules?.length ?? -1;
      if (from.selection.anchor.y === y && anchor.y > y) {
        selection.value = { anchor: { ...anchor, y }, head: { ...head, y }, still: true };
      }
    });
  }

  function changeDecision(recipe: (draft: Decision) => unknown, group?: string): void {
    const id = decision.value?.id;
    change((draft) => recipe(draft.decisions.find((other) => other.id === id)!), group);
  }

  /** Takes in a document that holds someone else's changes. */
  function adopt(merged: Doc, matches: IdMatches = new Map()): void {
    const theirIds = ({ doc, decision, selection }: Position): Position => ({
      doc: withTheirIds(doc, matches),
      decision: matches.get(decision) ?? decision,
      selection,
    });
    const shown = theirIds(here());
    const chosen = selection.value.removed ? theirIds(selection.value.removed) : shown;
    const remoteChange = { before: shown.doc, after: merged };
    batch(() => {
      const gone = isGone(chosen, merged);
      show(merged, gone ? shown : chosen, true);
      if (gone) selection.value = { ...selection.value, removed: chosen };
      externalChanges.value++;
      for (const steps of [past, future]) {
        steps.value = steps.value.map((step) => withRemoteChange(step, remoteChange, matches));
      }
    });
  }

  /** Merges in `theirs`, which descends from `base` as the document does. `done` runs in the same instant. */
  function receive(base: Doc, theirs: Doc, done: () => void): Promise<void> {
    let matches: IdMatches;
    return reconcile(() => {
      matches = matchIds(base, doc.value, theirs);
      return [base, withTheirIds(doc.value, matches), theirs];
    }, (merged) => {
      adopt(merged, matches);
      done();
    });
  }

  /** Merges, and puts whatever conflicts to the user. The sides are read again after an answer, as they may move on. */
  async function reconcile(sides: () => [Doc, Doc, Doc], done: (merged: Doc) => void): Promise<void> {
    const chosen = new Map<string, Side>();
    while (true) {
      const [base, mine, theirs] = sides();
      const conflicts: Conflict[] = [];
      const resolve: Resolver = (one) => chosen.get(JSON.stringify(one.path)) ?? (conflicts.push(one), "mine");
      const merged = merge(base, mine, theirs, resolve);
      if (!conflicts.length) return batch(() => done(shareStructure(theirs, merged)));
      const answers = await new Promise<Side[]>((answer) =>
        conflictPrompt.value = { conflicts, docs: [mine, theirs], answer }
      );
      conflictPrompt.value = undefined;
      conflicts.forEach(({ path }, n) => chosen.set(JSON.stringify(path), answers[n]));
    }
  }

  /**
   * Runs `act`, which reads or writes the selected cells. If someone else has removed those, it runs on the document
   * that still had them. What it writes then conflicts with the removal, and does not land in the cell that stands in.
   */
  function atSelection(act: () => void): void {
    const { removed } = selection.value;
    if (!removed) return act();
    const edited = batch(() => {
      const kept = [doc.value, opened.value, selection.value, past.value, future.value] as const;
      show(removed.doc, removed, true);
      try {
        act();
        return here();
      } finally {
        [doc.value, opened.value, selection.value, past.value, future.value] = kept;
      }
    });
    if (edited.doc === removed.doc) return;
    pendingInputs.value++;
    reconcile(() => [removed.doc, edited.doc, doc.value], (merged) => {
      changeTo(merged);
      if (!isGone(edited, merged)) show(merged, edited, false);
      pendingInputs.value--;
    });
  }

  function moveInHistory(from: typeof past, to: typeof past): void {
    const step = from.value.at(-1);
    if (!step) return;
    const before = doc.value;
    const { reverted, spared } = revert(step, before);
    const start = { ...step, doc: step.before };
    batch(() => {
      from.value = from.value.slice(0, -1);
      if (reverted !== before) {
        const selection = selectionIn(before, start);
        to.value = [...to.value, { ...step, before, after: reverted, selection, remoteChanges: [], group: undefined }];
      }
      show(reverted, start, false);
      notice.value = spared ? "What someone else has changed since then was left as it is." : "";
      externalChanges.value++;
    });
  }

  return {
    ...{ doc, opened, selection, decision, table, names },
    ...{ externalChanges, pendingInputs, notice, conflictPrompt, past, future },
    ...{ change, changeTo, changeDecision, adopt, receive, atSelection },
    undo: () => moveInHistory(past, future),
    redo: () => moveInHistory(future, past),
  };
}

export function tableOf({ decisions }: Doc, decision: string): Table | undefined {
  const logic = decisions.find(({ id }) => id === decision)?.logic;
  return isTable(logic) ? logic : undefined;
}

function selectionIn(doc: Doc, from: Position): Selection {
  const [before, after] = [tableOf(from.doc, from.decision), tableOf(doc, from.decision)];
  return before && after ? follow(from.selection, before, after) : FIRST_CELL;
}

/** Whether the document lacks the active cell. */
function isGone(position: Position, doc: Doc): boolean {
  const [before, after] = [tableOf(position.doc, position.decision), tableOf(doc, position.decision)];
  return Boolean(before) && !(after && pointOf(cellAt(position.selection.anchor, before!), after));
}
