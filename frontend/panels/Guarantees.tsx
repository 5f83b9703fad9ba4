import { FindingActions, VerdictBadge } from "../analysis/Finding.tsx";
import { findingsAt } from "../analysis/findings.ts";
import { type Guarantee, newId } from "../model/document.ts";
import { change, doc } from "../model/store.ts";
import { blankCondition, Condition, HELD, outcomeSubjects } from "../widgets/Condition.tsx";
import { ProblemMessages, Text } from "../widgets/fields.tsx";
import { AddButton, expanded, Item } from "./Item.tsx";

export function Guarantees() {
  function add() {
    const key = newId("key");
    change((draft) => draft.guarantees.push({ key, name: "", when: blankCondition(), then: HELD.name }));
    expanded.value = key;
  }
  return (
    <>
      <p class="muted">
        A guarantee says what must be true whatever the facts, such as “above 500, it is always held”. Each must be
        proved before the draft can be published.
      </p>
      <ul class="items">
        {doc.value.guarantees.map((one, n) => <GuaranteeItem key={one.key} guarantee={one} index={n} />)}
      </ul>
      <AddButton noun="guarantee" onClick={add} />
    </>
  );
}

function GuaranteeItem({ guarantee, index }: { guarantee: Guarantee; index: number }) {
  const problems = findingsAt((place) => place.guarantee === index);
  const set = (changes: Partial<Guarantee>) =>
    change((draft) => Object.assign(draft.guarantees[index], changes), guarantee.key + Object.keys(changes));
  const condition = (field: "when" | "then", label: string) => (
    <Condition
      label={label}
      value={guarantee[field]}
      subjects={[...outcomeSubjects(), HELD]}
      problems={problems.filter(({ place }) => place.field === field)}
      onChange={(text) => set({ [field]: text })}
    />
  );
  return (
    <Item
      id={guarantee.key}
      noun="guarantee"
      title={guarantee.name || `Guarantee ${index + 1}`}
      note={<VerdictBadge index={index} />}
      problems={problems}
      evidence={problems.map((finding, n) => <FindingActions key={n} finding={finding} />)}
      onRemove={() => change((draft) => draft.guarantees.splice(index, 1))}
    >
      <Text caption="Name" value={guarantee.name} onChange={(name) => set({ name })} />
      {condition("when", "When")}
      {condition("then", "Then")}
      <ProblemMessages problems={problems.filter(({ place }) => place.field !== "when" && place.field !== "then")} />
    </Item>
  );
}
