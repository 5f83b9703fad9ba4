/** The rule set's time zone, in which its days begin and end. */

import { signal } from "@preact/signals";
import { change, doc } from "../model/store.ts";
import { problemsAt } from "../sync/report.ts";
import { page } from "../sync/server.ts";
import { LinkButton, ToolButton } from "../widgets/buttons.tsx";
import { Dialog } from "../widgets/Dialog.tsx";
import { ProblemMessages, Select } from "../widgets/fields.tsx";

export const showsZone = signal(false);

export function TimeZone() {
  const zone = doc.value.zone || "UTC";
  const own = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const choose = (name: string) => change((draft) => draft.zone = name);
  return (
    <>
      <ToolButton onClick={() => showsZone.value = true}>Time zone: {zone}</ToolButton>
      {showsZone.value && (
        <Dialog title="Today and now" edits close={() => showsZone.value = false}>
          <p>Rules that use today’s date or the time of day go by the clocks of this zone, wherever the caller is.</p>
          <Select caption="Time zone" value={zone} options={page.zones} onChange={choose} />
          {own !== zone && page.zones.includes(own) && (
            <p>
              <LinkButton onClick={() => choose(own)}>Use yours: {own}</LinkButton>
            </p>
          )}
          <ProblemMessages problems={problemsAt((place) => place.field === "zone")} />
        </Dialog>
      )}
    </>
  );
}
