/** The panels beside the table. To add one, give it a name in `Panel` and a line here. */

import type { ComponentType } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { ProblemBadge } from "../analysis/Finding.tsx";
import type { Place } from "../api.gen.ts";
import { showTab } from "../tabs.ts";
import { Button } from "../widgets/buttons.tsx";
import { Cases } from "./Cases.tsx";
import { Facts } from "./Facts.tsx";
import { Guarantees } from "./Guarantees.tsx";
import { Holds } from "./Holds.tsx";
import { Problems } from "./Problems.tsx";
import { type Panel, panel } from "./trial.ts";
import { TryIt } from "./TryIt.tsx";

const PANELS: Record<Panel, { title: string; Body: ComponentType; owns(place: Place): boolean }> = {
  try: { title: "Try it", Body: TryIt, owns: () => false },
  facts: { title: "Facts", Body: Facts, owns: (place) => place.fact !== undefined },
  holds: { title: "Holds", Body: Holds, owns: (place) => place.hold !== undefined },
  cases: { title: "Tests", Body: Cases, owns: (place) => place.case !== undefined },
  guarantees: { title: "Guarantees", Body: Guarantees, owns: (place) => place.guarantee !== undefined },
  problems: { title: "Problems", Body: Problems, owns: () => true },
};

export function PanelTabs() {
  const tabs = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => showTab(tabs.current!), [panel.value]);
  return (
    <div class="panel-tabs" role="group" aria-label="Panels" ref={tabs}>
      {Object.entries(PANELS).map(([name, { title, owns }]) => {
        const open = panel.value === name;
        return (
          <Button
            key={name}
            id={`tab-${name}`}
            aria-pressed={open}
            title={open ? "Click again to hide the panel" : undefined}
            onClick={() => panel.value = open ? undefined : name as Panel}
          >
            {title}
            <ProblemBadge at={owns} mark={name === "problems" ? undefined : "!"} />
          </Button>
        );
      })}
    </div>
  );
}

export function PanelBody() {
  if (!panel.value) return null;
  const { title, Body } = PANELS[panel.value];
  return (
    <section id="panel" class="panel stack" aria-label={title} tabIndex={0}>
      <Body />
    </section>
  );
}
