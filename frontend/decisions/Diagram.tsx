/** The decisions and facts, with an arrow from each to the decisions that use it. */

import { graphlib, layout } from "@dagrejs/dagre";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { findingsAt } from "../analysis/findings.ts";
import type { Problem } from "../api.gen.ts";
import { tooltip, worstSeverity } from "../grid/marks.ts";
import { isTable } from "../model/document.ts";
import { doc, type Point } from "../model/store.ts";
import { goTo, openDecision } from "../navigation.ts";
import { report } from "../sync/report.ts";
import { Button } from "../widgets/buttons.tsx";
import { linksOf } from "./edits.ts";

interface Box {
  name: string;
  kind: "fact" | "decision";
  note: string;
  problems: Problem[];
  open(): void;
}

/** Below this scale the names are hard to read, so the diagram can also be shown at its own size. */
const LEGIBLE = 0.8;

const inPixels = (lengths: Record<string, number>) =>
  Object.fromEntries(Object.entries(lengths).map(([name, length]) => [name, `${length}px`]));

function boxes(): Box[] {
  const facts = doc.value.facts.map(({ id, name }): Box => ({
    name,
    kind: "fact",
    note: "",
    problems: findingsAt((place) => place.fact === id),
    open: () => goTo({ fact: id }),
  }));
  const decisions = doc.value.decisions.map(({ id, name, logic }): Box => {
    const what = isTable(logic) ? `${logic.rules.length} rule${logic.rules.length === 1 ? "" : "s"}` : "Formula";
    return {
      name,
      kind: "decision",
      note: id === report.value.entry ? `${what} · answers callers` : what,
      problems: findingsAt((place) => place.decision === id),
      open: () => openDecision(id),
    };
  });
  return [...facts, ...decisions];
}

/** Wide enough for its words, within reason. */
function sizeOf({ name, kind, note }: Box) {
  const width = Math.min(Math.max(80, name.length * 8 + 44, note.length * 6.5 + 28), 220);
  return { width, height: kind === "fact" ? 30 : 52 };
}

function arrange(all: Box[], links: [string, string][], rankdir: "LR" | "TB") {
  const graph = new graphlib.Graph().setGraph({ rankdir, nodesep: 12, ranksep: 44, marginx: 12, marginy: 12 });
  const node = (name: string) => String(all.findIndex((box) => box.name === name));
  all.forEach((box, n) => graph.setNode(`${n}`, sizeOf(box)));
  for (const [from, to] of links) if (node(from) !== "-1") graph.setEdge(node(from), node(to), {});
  layout(graph);
  const { width = 0, height = 0 } = all.length ? graph.graph() : {};
  return { graph, width, height };
}

function useRoom() {
  const element = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState({ width: Infinity, height: Infinity });
  useLayoutEffect(() => {
    const measure = () => setRoom({ width: element.current!.offsetWidth, height: element.current!.offsetHeight });
    const sizes = new ResizeObserver(measure);
    sizes.observe(element.current!);
    measure();
    return () => sizes.disconnect();
  }, []);
  return [element, room] as const;
}

/** A smooth line through the points. */
function path([first, ...rest]: Point[]): string {
  const bends = rest.slice(0, -1).map(({ x, y }, n) => {
    const next = rest[n + 1];
    const end = n === rest.length - 2 ? next : { x: (x + next.x) / 2, y: (y + next.y) / 2 };
    return `Q${x} ${y} ${end.x} ${end.y}`;
  });
  return `M${first.x} ${first.y}${bends.join("")}`;
}

export function Diagram() {
  const all = boxes();
  const links = doc.value.decisions.flatMap((user) => linksOf(user).map((name): [string, string] => [name, user.name]));
  const [element, room] = useRoom();
  const [enlarged, setEnlarged] = useState(false);
  const [across, down] = useMemo(
    () => [arrange(all, links, "LR"), arrange(all, links, "TB")],
    [JSON.stringify([all.map((box) => [box.name, sizeOf(box)]), links])],
  );
  const fit = ({ width, height }: typeof room) => Math.min(1, (room.width - 2) / width, (room.height - 2) / height);
  const { graph, width, height } = fit(across) >= Math.min(fit(down), LEGIBLE) ? across : down;
  const scale = fit({ width, height });
  const zoom = `${enlarged && scale < LEGIBLE ? 1 : scale}`;
  const uses = (name: string) => links.filter(([, to]) => to === name).map(([from]) => from).join(", ");
  return (
    <div class="diagram" ref={element}>
      {scale < LEGIBLE && (
        <Button class="enlarge" onClick={() => setEnlarged(!enlarged)}>{enlarged ? "Show all" : "Enlarge"}</Button>
      )}
      <div style={{ ...inPixels({ width, height }), zoom }}>
        <svg width={width} height={height} aria-hidden="true">
          <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
            <path d="M0 0L8 4L0 8z" />
          </marker>
          {graph.edges().map((edge) => (
            <path key={`${edge.v} ${edge.w}`} class="edge" d={path(graph.edge(edge).points)} marker-end="url(#arrow)" />
          ))}
        </svg>
        {all.map(({ name, kind, note, problems, open }, n) => {
          const severity = worstSeverity(problems);
          const { x, y, width, height } = graph.node(`${n}`);
          return (
            <Button
              key={n}
              class={`node ${kind} ${severity}`}
              style={inPixels({ left: x - width / 2, top: y - height / 2, width, height })}
              title={tooltip(problems.slice(0, 3)) || name}
              onClick={open}
            >
              <strong>{severity && "! "}{name}</strong>
              {note && <small>{note}</small>}
              {uses(name) && <span class="visually-hidden">Uses {uses(name)}</span>}
            </Button>
          );
        })}
      </div>
    </div>
  );
}
