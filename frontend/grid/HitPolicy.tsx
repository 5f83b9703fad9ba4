/** What a table does when several rules match, in plain words. */

import { table } from "../model/store.ts";
import { page } from "../sync/server.ts";
import { LinkButton } from "../widgets/buttons.tsx";
import { Select } from "../widgets/fields.tsx";
import { dialog } from "./commands.ts";
import { changeTable } from "./edits.ts";

const POLICIES: Record<string, [string, string]> = {
  "FIRST": ["First matching rule wins", "Rules are tried from the top, so put the exceptions first."],
  "UNIQUE": ["Only one rule may match", "Order does not matter. Two rules that match the same facts are an error."],
  "PRIORITY": ["Highest priority wins", "Of the rules that match, the one whose result ranks highest wins."],
  "ANY": ["Matching rules must agree", "Several rules may match, if they all give the same result."],
  "COLLECT": ["List all matches", "The result is a list, with an entry for each rule that matches."],
  "RULE ORDER": ["List all matches, top to bottom", "The result is a list, in the order of the rules."],
  "OUTPUT ORDER": ["List all matches, by priority", "The result is a list, with the highest ranking result first."],
  "COLLECT:SUM": ["Add up all matches", "The result is the sum over the rules that match, as in a scorecard."],
  "COLLECT:MIN": ["Smallest match wins", "The result is the smallest that any matching rule gives."],
  "COLLECT:MAX": ["Largest match wins", "The result is the largest that any matching rule gives."],
  "COLLECT:COUNT": ["Count the matches", "The result is a count, not the rules' own results."],
};

export function HitPolicy() {
  const { hit_policy, aggregation, outputs } = table.value!;
  const policy = aggregation ? `${hit_policy}:${aggregation}` : hit_policy;
  function onChange(chosen: string) {
    const [hit_policy, aggregation = null] = chosen.split(":");
    changeTable((draft) => Object.assign(draft, { hit_policy, aggregation }));
  }
  const rank = () => dialog.value = { kind: "column", role: "then", id: outputs[0]?.id };
  return (
    <div class="policy">
      <fieldset disabled={page.readonly}>
        <Select
          label="When several rules match"
          value={policy}
          options={Object.entries(POLICIES).map(([key, [words]]) => [key, `${words} (${key.replace(":", " ")})`])}
          onChange={onChange}
        />
      </fieldset>
      <span class="explanation">{POLICIES[policy]?.[1]}</span>
      {["PRIORITY", "OUTPUT ORDER"].includes(policy) && <LinkButton onClick={rank}>Set the priority order</LinkButton>}
    </div>
  );
}
