/** The rule set's time zone, in which its days begin and end. */

import { signal } from "@preact/signals";
import { change, doc } from "../model/store.ts";
import { problemsAt } from "../sync/report.ts";
import { page } from "../sync/server.ts";
import { Dialog } from "../widgets/Dialog.tsx";
import { Faults, Field, Select } from "../widgets/fields.tsx";

export const showsZone = signal(false);

export function TimeZone() {
  const zone = doc.value.zone || "UTC";
  const own = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const choose = (name: string) => change((draft) => draft.zone = name);
  const close = () => showsZone.value = false;
  return (
    <>
      <button type="button" class="tool" onClick={() => showsZone.value = true}>Time zone: {zone}</button>
      {showsZone.value && (
        <Dialog title="Today and now" action="Done" onSubmit={close} onCancel={close} closesOnly>
          <p>Rules that use today’s date or the time of day go by the clocks of this zone, wherever the caller is.</p>
          <fieldset class="stack" disabled={page.readonly}>
            <Field label="Time zone">
              <Select value={zone} options={page.zones.map((name) => [name, name])} onChange={choose} />
            </Field>
            {own !== zone && page.zones.includes(own) && (
              <p>
                <button type="button" class="link" onClick={() => choose(own)}>Use yours: {own}</button>
              </p>
            )}
          </fieldset>
          <Faults problems={problemsAt((place) => place.field === "zone")} />
        </Dialog>
      )}
    </>
  );
}
