import { findingsAt } from "../analysis/findings.ts";
import { HOLD, type Hold, newId } from "../model/document.ts";
import { TYPED } from "../model/parsed.ts";
import { change, doc } from "../model/store.ts";
import { page } from "../sync/server.ts";
import { blankCondition, Condition, outcomeSubjects } from "../widgets/Condition.tsx";
import { ProblemMessages, Select, Text } from "../widgets/fields.tsx";
import { AddButton, expanded, Item } from "./Item.tsx";

const APPROVALS = [1, 2, 3, 4, 5].map((n) => [`${n}`, n === 1 ? "One person" : `${n} people`]);
const EXPIRY = Object.entries({
  PT15M: "15 minutes",
  PT1H: "1 hour",
  PT4H: "4 hours",
  PT8H: "8 hours",
  P1D: "1 day",
  P2D: "2 days",
  P3D: "3 days",
  P7D: "1 week",
  P14D: "2 weeks",
  P30D: "30 days",
});

export function Holds() {
  function add() {
    const key = newId("key");
    change((draft) => draft.holds.push({ ...HOLD, key, when: blankCondition() }));
    expanded.value = key;
  }
  return (
    <>
      <p class="muted">A held outcome waits until people approve it. Hold whatever is costly when it is wrong.</p>
      <ul class="items">{doc.value.holds.map((hold, n) => <HoldItem key={hold.key} hold={hold} index={n} />)}</ul>
      <AddButton noun="hold" onClick={add} />
    </>
  );
}

function HoldItem({ hold, index }: { hold: Hold; index: number }) {
  const problems = findingsAt((place) => place.hold === index);
  const inCondition = problems.filter(({ place }) => place.field === "when");
  const set = (changes: Partial<Hold>) =>
    change((draft) => Object.assign(draft.holds[index], changes), hold.key + Object.keys(changes));
  return (
    <Item
      id={hold.key}
      noun="hold"
      title={hold.reason || (hold.when.startsWith(TYPED) ? `Hold ${index + 1}` : hold.when)}
      problems={problems}
      onRemove={() => change((draft) => draft.holds.splice(index, 1))}
    >
      <Condition
        label="Hold the outcome when"
        value={hold.when}
        subjects={outcomeSubjects()}
        problems={inCondition}
        onChange={(when) => set({ when })}
      />
      <Text caption="Reason, shown to the approver" value={hold.reason} onChange={(reason) => set({ reason })} />
      <div class="fields">
        <Select
          caption="Approved by"
          value={`${hold.approvals}`}
          options={APPROVALS}
          onChange={(n) => set({ approvals: Number(n) })}
        />
        <Select
          caption="Expires after"
          value={hold.expires_in}
          options={EXPIRY}
          onChange={(expires_in) => set({ expires_in })}
        />
      </div>
      <Select
        caption="Queue"
        value={hold.queue}
        options={[["", "Every approver"], ...page.queues]}
        onChange={(queue) => set({ queue })}
      />
      <ProblemMessages problems={problems.filter((problem) => !inCondition.includes(problem))} />
    </Item>
  );
}
