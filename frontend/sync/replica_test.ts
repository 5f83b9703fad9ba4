/// <reference lib="deno.ns" />

import assert, { deepStrictEqual as equal, rejects } from "node:assert";
import { createStore } from "../model/createStore.ts";
import { fromWire, toWire } from "../model/document.ts";
import { addColumn, addRule, cellsOf, edited, FEES, moveRule, setCell, tableOf } from "../testing/drafts.ts";
import { Server } from "../testing/server.ts";
import { CallError } from "./call.ts";
import { createReplica } from "./replica.ts";

function open(server: Server) {
  const store = createStore(fromWire(server.document));
  const line = { losesReplies: false, characters: 0 };
  const replica = createReplica(store, server.stamp, <T>(path: string, body?: unknown) => {
    const reply = server.answer(path, body) as T;
    line.characters += JSON.stringify([body, reply]).length;
    return line.losesReplies ? Promise.reject(new CallError("offline", "")) : Promise.resolve(reply);
  });
  return { ...store, ...replica, line };
}

const savedFees = (server: Server) => cellsOf(fromWire(server.document), "fee");

Deno.test("what travels either way does not grow with the table, and unchanged rules are not copied", async () => {
  const rules = Array.from({ length: 2000 }, (_, n) => addRule(`n${n}`, n));
  const server = new Server(toWire(edited(fromWire(FEES), ...rules)));
  const [a, b] = [open(server), open(server)];
  const untouched = tableOf(b.doc.value).rules[7];
  for (const edit of [setCell("n1000", "fee", "5"), addRule("new", 500), moveRule("n3", 1500)]) {
    a.line.characters = b.line.characters = 0;
    a.change(edit);
    await a.round();
    await b.round();
    assert(a.line.characters < 400 && b.line.characters < 400, JSON.stringify([a.line, b.line]));
  }
  equal(tableOf(b.doc.value), tableOf(a.doc.value));
  assert(tableOf(b.doc.value).rules.includes(untouched));
});

Deno.test("two people's changes to one hold merge, however much of it one of them rewrote", async () => {
  const server = new Server(FEES);
  const [a, b] = [open(server), open(server)];
  a.change(({ holds }) => [Object.assign(holds[1], { when: "result > 99", reason: "Dear" }), holds.shift()]);
  b.change(({ holds }) => holds[1].approvals = 2);
  await a.round();
  await b.round();
  equal(server.document.holds, [{ when: "result > 99", reason: "Dear", approvals: 2 }]);
});

Deno.test("a change to a hold does not land in another that took its place", async () => {
  const server = new Server(FEES);
  const [a, b] = [open(server), open(server)];
  a.change(({ holds }) => holds[1] = { ...holds[1], key: "other", when: "true" });
  b.change(({ holds }) => holds[1].approvals = 2);
  await a.round();
  const round = b.round();
  while (!b.conflictPrompt.value) await undefined;
  equal(b.conflictPrompt.value.conflicts.map(({ theirs }) => theirs), [undefined]);
  b.conflictPrompt.value.answer(["theirs"]);
  await round;
  equal(b.doc.value.holds.map(({ approvals }) => approvals), [1, 1]);
});

Deno.test("after a lost reply, taking the edit back is saved too, though someone else saved in between", async () => {
  const server = new Server(FEES);
  const [a, b] = [open(server), open(server)];
  a.line.losesReplies = true;
  a.change(setCell("r1", "fee", "15"));
  await rejects(a.round());
  b.change(setCell("r2", "fee", "25"));
  await b.round();
  a.undo();
  a.line.losesReplies = false;
  await a.round();
  equal([savedFees(server), a.unsaved.value], [["10", "25", "30", "40"], false]);
});

Deno.test("a closed tab's work that was saved after all does not come back over a later change", async () => {
  const server = new Server(FEES);
  const a = open(server);
  a.line.losesReplies = true;
  a.change(setCell("r1", "fee", "15"));
  await rejects(a.round());
  const b = open(server);
  b.change(setCell("r1", "fee", "10"));
  await b.round();
  const again = open(server);
  again.resume(structuredClone(a.work()));
  await again.round();
  await again.round();
  equal([savedFees(server)[0], cellsOf(again.doc.value, "fee")[0]], ["10", "10"]);
});

Deno.test("work with no stamp is merged against the whole draft", async () => {
  const server = new Server(FEES);
  const a = open(server);
  const left = { revision: 0, digest: "", base: a.doc.value, mine: edited(a.doc.value, setCell("r1", "fee", "15")) };
  a.change(addColumn("c", "size"));
  await a.round();
  a.resume(left);
  await a.round();
  equal([savedFees(server)[0], server.document.facts.length], ["15", 3]);
});

Deno.test("others' changes wait while an input is open", async () => {
  const server = new Server(FEES);
  const [a, b] = [open(server), open(server)];
  a.change(setCell("r1", "fee", "15"));
  await a.round();
  b.pendingInputs.value++;
  await b.round();
  equal(cellsOf(b.doc.value, "fee")[0], "10");
  b.pendingInputs.value--;
  b.line.losesReplies = true;
  await rejects(b.round());
  equal(cellsOf(b.doc.value, "fee")[0], "15");
});
