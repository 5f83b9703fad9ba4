/// <reference lib="deno.ns" />

/** Two editors work at random, over a network that delays and drops both requests and replies. */

import assert from "node:assert/strict";
import { createStore } from "../model/createStore.ts";
import { type Doc, fromWire, toWire } from "../model/document.ts";
import { TYPED } from "../model/parsed.ts";
import { partAt } from "../model/tree.ts";
import * as drafts from "../testing/drafts.ts";
import { type Pick, tableOf } from "../testing/drafts.ts";
import { Server } from "../testing/server.ts";
import { CallError } from "./call.ts";
import { createReplica } from "./replica.ts";

const SESSIONS = 500;
const STEPS = 120;
const NAMES = ["zone", "weight", "size", "speed"];

/** Each entry is a text that is typed only once, such as `A12!`. */
const entriesIn = (part: unknown) => new Set(JSON.stringify(part ?? "").match(/[AB]\d+!/g));

/** Every entry, with its rule and its column's name. Columns go by name, since two of one name become one. */
function placesIn(doc: Doc): [entry: string, place: string][] {
  const { inputs, rules } = tableOf(doc);
  return [...inputs, { id: "fee", expression: "fee" }].flatMap(({ id, expression }) =>
    rules.flatMap((rule) =>
      [...entriesIn(rule.cells[id])].map((entry): [string, string] => [entry, `${rule.id} ${expression}`])
    )
  );
}

class Session {
  server = new Server(drafts.FEES);
  /** By entry, the cell that its author had chosen. */
  meant = new Map<string, string>();
  /** Entries that someone removed in plain sight, or chose to drop when asked. */
  givenUp = new Set<string>();
  editors: Editor[];

  constructor(readonly pick: Pick) {
    this.editors = ["A", "B"].map((name) => new Editor(name, this));
  }
}

class Editor {
  store = createStore(drafts.fees());
  replica;
  offline = false;
  busy = false;
  /** The next leg of the call that is under way. */
  underway?: () => void;
  /** The cell that was last chosen, whatever has happened to the table since. */
  chosen?: { rule?: string; column: string };
  typedText = false;
  removed = new Set<string>();
  count = 0;

  constructor(readonly name: string, readonly session: Session) {
    this.replica = this.connect();
  }

  connect() {
    const leg = () =>
      new Promise<void>((go, fail) => {
        this.underway = () => this.offline ? fail(new CallError("offline", "")) : go();
      });
    return createReplica(this.store, this.session.server.stamp, async <T>(path: string, body?: unknown) => {
      await leg();
      const reply = this.session.server.answer(path, body);
      await leg();
      return reply as T;
    });
  }

  /** Starts a round, or takes the one under way a leg further. */
  network(): void {
    const leg = this.underway;
    this.underway = undefined;
    if (leg || this.busy) return leg?.();
    this.busy = true;
    this.replica.round().catch((error) => assert(error instanceof CallError, error)).then(() => this.busy = false);
  }

  answer(): void {
    const { conflicts, docs, answer } = this.store.conflictPrompt.value!;
    answer(conflicts.map(({ path }) => {
      const keepsMine = this.session.pick(2) === 0;
      const loser = docs[keepsMine ? 1 : 0];
      const dropped = path.at(-2) === "inputs" ? drafts.cellsOf(loser, path.at(-1)!) : partAt(loser, path);
      for (const entry of entriesIn(dropped)) this.giveUp(entry);
      return keepsMine ? "mine" : "theirs";
    }));
    this.chosen = undefined;
  }

  giveUp(entry: string): void {
    this.removed.add(entry);
    this.session.givenUp.add(entry);
  }

  act(): void {
    const { store, session: { pick } } = this;
    if (store.conflictPrompt.value) return this.answer();
    if (this.typedText) return this.enter();
    const { rules, inputs } = store.table.value!;
    const id = `${this.name}${this.count++}`;
    const [rule, column] = [rules[pick(rules.length || 1)]?.id, inputs[pick(inputs.length || 1)]?.id];
    const name = NAMES[pick(NAMES.length)];
    const edit = (possible: unknown, how: () => drafts.Edit) => () => {
      if (!possible) return;
      this.inPlainSight(() => store.change(how()));
      // The user's own removals move the selection, and she sees that.
      if (store.selection.value.removed === undefined) this.choose(drafts.selected(store));
    };
    const select = () => {
      drafts.select(store, [pick(8) ? rule : undefined, pick(3) && column || "fee"]);
      this.choose(drafts.selected(store));
    };
    const open = () => this.chosen && (this.typedText = true) && store.pendingInputs.value++;
    const actions = [
      ...[select, select, select, open, open, open, open, open],
      edit(true, () => drafts.addRule(id, pick(rules.length + 1))),
      edit(rule, () => drafts.moveRule(rule, pick(rules.length))),
      edit(rule && pick(2), () => drafts.removeRule(rule)),
      edit(inputs.every((input) => input.expression !== name), () => drafts.addColumn(id, name, pick(3))),
      edit(column && !pick(3), () => drafts.removeColumn(column)),
      edit(!pick(3), () => (doc) => tableOf(doc).inputs.reverse()),
      () => this.moveInHistory(store.undo),
      () => this.moveInHistory(pick(2) ? store.undo : store.redo),
      () => this.offline = !this.offline,
      () => this.busy || pick(3) || this.reopen(),
    ];
    actions[pick(actions.length)]();
  }

  choose([rule, id]: [string | undefined, string]): void {
    const column = id === "fee" ? id : this.store.table.value!.inputs.find((input) => input.id === id)?.expression;
    this.chosen = column ? { rule, column } : undefined;
  }

  enter(): void {
    const id = `${this.name}${this.count++}`;
    const chosen = this.chosen!;
    this.session.meant.set(`${id}!`, `${chosen.rule ??= id} ${chosen.column}`);
    this.inPlainSight(() => drafts.enter(this.store, `${TYPED}${id}!`, id));
    this.typedText = false;
    this.store.pendingInputs.value--;
  }

  inPlainSight(act: () => void): void {
    this.vanished(act).forEach((entry) => this.giveUp(entry));
  }

  moveInHistory(act: () => void): void {
    const steps = this.store.past.value.length + this.store.future.value.length;
    for (const entry of this.vanished(act)) {
      assert(entry.startsWith(this.name) || this.removed.has(entry), `${this.name} undid ${entry}`);
      this.giveUp(entry);
    }
    if (steps) this.chosen = undefined;
  }

  vanished(act: () => void): Set<string> {
    const before = entriesIn(toWire(this.store.doc.value));
    act();
    return before.difference(entriesIn(toWire(this.store.doc.value)));
  }

  /** The tab is closed, and another takes up its backup. */
  reopen(): void {
    const left = structuredClone(this.replica.work());
    this.store = createStore(fromWire(this.session.server.document));
    this.replica = this.connect();
    this.replica.resume(left);
    this.chosen = undefined;
  }
}

async function settled(): Promise<void> {
  for (let n = 0; n < 20; n++) await undefined;
}

async function play(seed: number): Promise<void> {
  const session = new Session(drafts.seeded(seed * 7919));
  const { editors, server, pick, meant, givenUp } = session;
  for (let step = 0; step < STEPS; step++) {
    const editor = editors[pick(2)];
    for (let legs = pick(2) * pick(6); legs; legs--) editor.network(), await settled();
    editor.act();
    await settled();
    if (!pick(60)) server.replace(server.document);
    for (const [entry, place] of placesIn(editor.store.doc.value)) assert.equal(place, meant.get(entry), entry);
  }

  const behind = ({ replica, typedText, store }: Editor) =>
    typedText || store.conflictPrompt.value || replica.unsaved.value ||
    replica.base.value.revision < server.stamp.revision;
  for (let turns = 0, editor; (editor = editors.find(behind)); turns++) {
    assert(turns < 200, "They never come to rest.");
    editor.offline = false;
    if (editor.typedText || editor.store.conflictPrompt.value) editor.act();
    else editor.network();
    await settled();
  }

  const saved = fromWire(server.document);
  for (const { store } of editors) assert.deepEqual(toWire(store.doc.value), toWire(saved));
  const places = new Map(placesIn(saved));
  for (const [entry, place] of meant) {
    if (places.has(entry) || !givenUp.has(entry)) assert.equal(places.get(entry), place, `${entry} was lost or moved`);
  }
  assert.equal(new Set(saved.facts.map(({ name }) => name)).size, saved.facts.length, "A fact came twice.");
  assert.equal(new Set(drafts.ruleIds(saved)).size, drafts.ruleIds(saved).length, "A rule came twice.");
}

Deno.test("no entry lands in another cell, none is lost unasked, and both editors end with the server's draft", async () => {
  for (let seed = 1; seed <= SESSIONS; seed++) {
    await play(seed).catch((cause) => Promise.reject(new Error(`Seed ${seed}: ${cause.message}`, { cause })));
  }
});
