import { Fragment } from "preact";
import { Dialog } from "../widgets/Dialog.tsx";

const TYPING = [
  ["gold, silver", "Either of them"],
  ["except gold", "Anything else"],
  ["10 - 20", "From 10 to 20, both included"],
  ["> 4 and <= 8", "More than 4, up to 8"],
  ["before 2027-04-01", "An earlier date"],
  ["(blank)", "Any value"],
  ["= price * 0.9", "In a result: a formula"],
];

const KEYS = [
  ["F2", "Edit the cell"],
  ["Alt+↓", "Pick a value or a date"],
  ["Shift+arrows", "Select a range"],
  ["Ctrl+C, X, V", "Copy, cut and paste, also with Excel"],
  ["Ctrl+D", "Fill down"],
  ["Ctrl+Enter", "Put the typed text in all selected cells"],
  ["Alt+Enter", "Insert a rule or, while typing, break the line"],
  ["Alt+Shift+arrows", "Move the rule or the column"],
  ["Ctrl+Z, Y", "Undo and redo"],
  ["Ctrl+F", "Find"],
  ["Shift+F10", "Everything else"],
  ["Esc, then Tab", "Leave the table"],
];

export function Help({ close }: { close(): void }) {
  const pairs = (rows: string[][]) => (
    <dl class="pairs">
      {rows.map(([what, meaning]) => (
        <Fragment key={what}>
          <dt>
            <code>{what}</code>
          </dt>
          <dd>{meaning}</dd>
        </Fragment>
      ))}
    </dl>
  );
  return (
    <Dialog title="Working in the table" action="Close" onSubmit={close} onCancel={close} closesOnly>
      <h3>What to type</h3>
      {pairs(TYPING)}
      <h3>Keys</h3>
      {pairs(KEYS)}
      <p class="muted">
        The table is drawn by <a href="https://rv-grid.com" target="_blank" rel="noopener noreferrer">RevoGrid</a>.
      </p>
    </Dialog>
  );
}
