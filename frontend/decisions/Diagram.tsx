/** The decisions and facts, with an arrow from each to the decisions that use it. */

import { graphlib, layout } from "@dagrejs/dagre";
import { useMemo } from "preact/hooks";
import { worst } from "../grid/marks.ts";
import { isTable } from "../model/document.ts";
import { doc } from "../model/store.ts";
import type { Point } from "../model/store.ts";
import { goTo, openDecision } from "../places.ts";
import { problemsAt, report } from "../sync/report.ts";
import { linksOf } from "./edits.ts";

interface Box {
  name: string;
  kind: "fact" | "decision";
  note: string;
  severity: string;
  open(): void;
}

function boxes(): Box[] {
  const facts = doc.value.facts.map((
    { id, name },
  ): Box => ({
    name,
    kind: "fact",
    note: "",
    severity: worst(problemsAt((place) => place.fact === id)),
    open: () => goTo({ fact: id }),
  }));
  const decisions = doc.value.decisions.map(({ id, name, logic }): Box => {
    const what = isTable(logic) ? `${logic.rules.length} rule${logic.rules.length === 1 ? "" : "s"}` : "Formula";
    return {
      name,
      kind: "decision",
      note: id === report.value.entry ? `${what} · answers callers` : what,
      severity: worst(problemsAt((place) => place.decision === id)),
      open: () => openDecision(id),
    };
  });
  return [...facts, ...decisions];
}

function arrange(all: Box[], links: [string, string][]) {
  const graph = new graphlib.Graph().setGraph({ rankdir: "LR", nodesep: 16, ranksep: 64, marginx: 20, marginy: 20 });
  const node = (name: string) => String(all.findIndex((box) => box.name === name));
  all.forEach(({ kind }, n) =>
    graph.setNode(`${n}`, kind === "fact" ? { width: 160, height: 34 } : { width: 200, height: 60 })
  );
  for (const [from, to] of links) if (node(from) !== "-1") graph.setEdge(node(from), node(to), {});
  layout(graph);
  return graph;
}

/** A smooth line through the points. */
function path([first, ...rest]: Point[]): string {
  const bends = rest.slice(0, -1).map(({ x, y }, n) => {
    const next = rest[n + 1];
    return n === rest.length - 2
      ? `Q${x} ${y} ${next.x} ${next.y}`
      : `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return `M${first.x} ${first.y}${bends.join("")}`;
}

export function Diagram() {
  const all = boxes();
  const links = doc.value.decisions.flatMap((user) => linksOf(user).map((name): [string, string] => [name, user.name]));
  const graph = useMemo(() => arrange(all, links), [JSON.stringify([all.map(({ name }) => name), links])]);
  const { width = 0, height = 0 } = all.length ? graph.graph() : {};
  const uses = (name: string) => links.filter(([, to]) => to === name).map(([from]) => from).join(", ");
  return (
    <div class="diagram">
      <div style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
            <path d="M0 0L8 4L0 8z" />
          </marker>
          {graph.edges().map((edge) => (
            <path key={`${edge.v} ${edge.w}`} class="edge" d={path(graph.edge(edge).points)} marker-end="url(#arrow)" />
          ))}
        </svg>
        {all.map(({ name, kind, note, severity, open }, n) => {
          const { x, y, width, height } = graph.node(`${n}`);
          const style = {
            left: `${x - width / 2}px`,
            top: `${y - height / 2}px`,
            width: `${width}px`,
            height: `${height}px`,
          };
          return (
            <button key={n} type="button" class={`node ${kind} ${severity}`} style={style} title={name} onClick={open}>
              <strong>{severity && "! "}{name}</strong>
              {note && <small>{note}</small>}
              {uses(name) && <span class="visually-hidden">Uses {uses(name)}</span>}
            </button>
          );
        })}
      </div>
    </div>
  );
}
