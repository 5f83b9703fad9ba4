/** Pasting. A block in an empty table is read by the importer, whose questions are asked here. */

import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import type { Heading, PastedTable, Question } from "../api.gen.ts";
import { tableOf } from "../model/createStore.ts";
import { fromWire, newId } from "../model/document.ts";
import { vocabularyOf } from "../model/headings.ts";
import { itemStructure } from "../model/lists.ts";
import { adoptTable, headingsIn, isEmptyTable, pasteTarget } from "../model/paste.ts";
import { change, decision, doc, notice, table } from "../model/store.ts";
import { parseAll } from "../sync/parseQueue.ts";
import { repeatTable } from "../sync/rename.ts";
import { call } from "../sync/server.ts";
import { Dialog } from "../widgets/Dialog.tsx";
import { Radio, Text } from "../widgets/fields.tsx";
import type { Block } from "./clipboard.ts";
import { asTyped, write } from "./edits.ts";
import { columns, range, rows, select } from "./view.ts";

interface Pasted {
  block: Block;
  /** The id of the decision that it goes into. */
  into: string;
  answers: Record<string, string>;
}

const asking = signal<(Pasted & { questions: Question[] }) | undefined>(undefined);

export function paste(block: Block): void {
  const { cells } = block;
  if (isEmptyTable(table.value!) && cells.length > 1 && cells.some((row) => row.length > 1)) {
    return pasteTable({ block, into: decision.value!.id, answers: {} });
  }
  const found = pasteTarget(cells, range.value, columns.value.map(({ title }) => title));
  if (typeof found === "string") return refuse(found);
  const { area, textAt } = found;
  write(area, ({ x, y }, column) => asTyped(textAt(x, y), column));
  select(area, { x: area.x1, y: Math.min(area.y1, rows.value.length - 1) }, false);
}

function refuse(why: string): void {
  notice.value = `Nothing was pasted. ${why}`;
}

const pasteTable = (pasted: Pasted) => void importTable(pasted).catch(({ message }) => refuse(message));

async function importTable({ block, into, answers }: Pasted): Promise<void> {
  const vocabulary = vocabularyOf(doc.value, table.value!);
  const reply = await call<PastedTable>("block", { ...block, answers });
  const questions = reply.questions.filter(({ id }) => !(id in answers));
  if (questions.length) return void (asking.value = { block, into, answers, questions });
  const imported = fromWire(reply.document!);
  const [headings] = await Promise.all([
    call<Heading[]>("headings", { texts: headingsIn(imported), vocabulary }),
    parseAll(imported),
  ]);
  const [group, before] = [newId("paste"), doc.value.facts.map(({ id }) => id)];
  let fits = false;
  change((draft) => {
    const logic = tableOf(draft, into);
    if (logic && (fits = isEmptyTable(logic))) adoptTable(draft, logic, imported, headings);
  }, group);
  if (!fits) return refuse("The table was changed in the meantime.");
  if (decision.value?.id === into) select({ x: 0, y: 0 });
  const added = doc.value.facts.map(({ id }) => id).filter((id) => !before.includes(id));
  const failure = await asFields(into, added, group);
  notice.value = ["The columns were made from the pasted headings.", ...reply.notes ?? [], failure].join(" ").trim();
}

/** In a table that runs for each item, new facts are fields of the item. It gives what went wrong, if anything did. */
async function asFields(id: string, facts: string[], group: string): Promise<string> {
  const logic = tableOf(doc.value, id);
  if (!logic?.each || !itemStructure(logic, doc.value)) return "";
  return await repeatTable(id, { each: logic.each, facts }, group).then(
    () => "",
    ({ message }) => `They test the whole call, and not each ${logic.each!.variable}. ${message}`,
  );
}

export function PasteQuestions() {
  const [given, setGiven] = useState<Record<string, string>>({});
  if (!asking.value) return null;
  const { questions, ...pasted } = asking.value;
  const close = () => (asking.value = undefined, setGiven({}));
  const answerTo = ({ id, answer = "" }: Question) => given[id] ?? answer;
  function onSubmit() {
    const answers = Object.fromEntries(questions.map((question) => [question.id, answerTo(question)]));
    pasteTable({ ...pasted, answers: { ...pasted.answers, ...answers } });
  }
  return (
    <Dialog title="What do the pasted cells mean?" action="Paste" {...{ onSubmit, close }}>
      {questions.map((question) => (
        <Asked
          key={question.id}
          question={question}
          value={answerTo(question)}
          onChange={(answer) => setGiven({ ...given, [question.id]: answer })}
        />
      ))}
    </Dialog>
  );
}

function Asked({ question, value, onChange }: { question: Question; value: string; onChange(answer: string): void }) {
  if (!question.choices?.length) return <Text caption={question.text} {...{ value, onChange }} />;
  return (
    <fieldset class="condition">
      <legend>{question.text}</legend>
      {question.choices.map(({ id, label, rules }) => (
        <Radio
          key={id}
          name={question.id}
          label={label}
          notes={rules}
          value={value === id}
          onChange={() => onChange(id)}
        />
      ))}
    </fieldset>
  );
}
