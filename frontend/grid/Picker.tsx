/** Below the cell being edited: its allowed values, a date picker, and how the server reads the text so far. */

import type { Preview } from "../api.gen.ts";
import { choicesOf, display, editText } from "../model/display.ts";
import { isNumeric } from "../model/resolve.ts";
import { doc, names, table } from "../model/store.ts";
import { typedCell } from "../model/typedText.ts";
import { withCodeSpans } from "../widgets/fields.tsx";
import { useReply } from "../widgets/hooks.ts";
import type { Edit } from "./cellEdit.ts";
import { activeColumn } from "./view.ts";

const MOST_CHOICES = 200;
const LAST_DATE = /\d{4}-\d\d-\d\d(?=["')\]\s]*$)/;

/** The allowed values that fit what is typed after the last comma, as they would be typed. */
export function matchingChoices({ text, start }: Edit): string[] {
  const { type } = activeColumn.value;
  const all = choicesOf(activeColumn.value).map((choice) => editText(choice, type));
  const wanted = text === start ? "" : text.split(",").at(-1)!.trim().toLowerCase();
  return all.filter((choice) => choice.toLowerCase().includes(wanted)).slice(0, MOST_CHOICES);
}

export function withChoice({ text, start }: Edit, choice: string): Edit {
  const before = text === start ? "" : text.slice(0, text.lastIndexOf(",") + 1);
  return { text: before ? `${before} ${choice}` : choice, start };
}

export function Picker({ edit, onPick }: { edit: Edit; onPick(edit: Edit, done: boolean): void }) {
  const { role, type, title } = activeColumn.value;
  const choices = matchingChoices(edit);
  const asks = role !== "reason" && edit.text.trim();
  const item = typedCell(edit.text, activeColumn.value, doc.value, table.value!);
  const preview = useReply<Preview>("preview", asks ? { item, subject: title, names: names.value } : undefined);
  function pickDate(date: string) {
    const text = LAST_DATE.test(edit.text) ? edit.text.replace(LAST_DATE, date) : `${edit.text.trim()} ${date}`.trim();
    if (date) onPick({ text, start: edit.start ?? "" }, role === "then");
  }
  if (role === "reason") return null;
  return (
    <div class="picker">
      {choices.length > 0 && (
        <ul id="choices" role="listbox" aria-label="Allowed values" tabIndex={-1}>
          {choices.map((choice, n) => (
            <li
              key={choice}
              id={`choice-${n}`}
              role="option"
              aria-selected={n === edit.highlighted}
              ref={(item) => void (n === edit.highlighted && item?.scrollIntoView({ block: "nearest" }))}
              onClick={() => onPick(withChoice(edit, choice), true)}
            >
              {display(choice, type).text}
            </li>
          ))}
        </ul>
      )}
      {type === "date" && (
        <input
          type="date"
          aria-label="Pick a date"
          value={LAST_DATE.exec(edit.text)?.[0] ?? ""}
          onChange={(event) => pickDate(event.currentTarget.value)}
        />
      )}
      <p class={preview?.error ? "fault error" : "muted"} role="status">
        {preview?.error ? withCodeSpans(preview.error) : preview?.words || (asks ? "…" : example(role, type))}
      </p>
    </div>
  );
}

function example(role: string, type: string): string {
  if (role === "then") return "A value, or = and a formula";
  if (isNumeric(type)) return "Such as 5, > 10 or 10 - 20";
  if (type === "date") return "Such as before 2027-04-01";
  return type === "boolean" ? "Blank means either" : "Such as gold, silver";
}
