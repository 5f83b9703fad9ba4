import { Dialog } from "../widgets/Dialog.tsx";
import { Pairs } from "../widgets/Pairs.tsx";

const TYPING = [
  ["gold, silver", "Either of them"],
  ["except gold", "Anything else"],
  ["10 - 20", "From 10 to 20, both included"],
  ["> 4 and <= 8", "More than 4, up to 8"],
  ["before 2027-04-01", "An earlier date"],
  ["(blank)", "Any value"],
  ["0-5 kg", "A number may bear its column's unit"],
  ["=MAX(5, price * 10%)", "A formula. Without =, text stays text"],
  ["null", "No value: a missing fact, or an empty result"],
];

const FUNCTIONS = "IF, IFS, SWITCH, CHOOSE, AND, OR, NOT, ISBLANK; MIN, MAX, SUM, PRODUCT, AVERAGE, MEDIAN, COUNT, " +
  "COUNTA; ROUND, ROUNDUP, ROUNDDOWN, MROUND, CEILING, FLOOR, TRUNC, INT, ABS, MOD, POWER, SQRT, EXP, LN; CONCAT, " +
  "CONCATENATE, EXACT, LEN, UPPER, LOWER, TRIM, LEFT, MID, RIGHT, VALUE; TODAY, NOW, DATE, YEAR, MONTH, DAY, HOUR, " +
  "MINUTE, WEEKDAY, DAYS, DATEDIF, EDATE, EOMONTH";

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
    <Pairs rows={rows.map(([what, means]) => [<code key={what}>{what}</code>, means])} />
  );
  return (
    <Dialog title="Working in the table" action="Close" close={close}>
      <h3>What to type</h3>
      {pairs(TYPING)}
      <p class="muted">A formula uses the names of facts and decisions, and these functions of Excel: {FUNCTIONS}.</p>
      <h3>Keys</h3>
      {pairs(KEYS)}
      <p class="muted">
        The table is drawn by <a href="https://rv-grid.com" target="_blank" rel="noopener noreferrer">RevoGrid</a>.
      </p>
    </Dialog>
  );
}
