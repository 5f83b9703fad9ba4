import { type ComponentChildren, Fragment } from "preact";

/** Names and their values, in two columns. */
export function Pairs({ rows, class: more = "" }: { rows: ComponentChildren[][]; class?: string }) {
  return (
    <dl class={`pairs ${more}`}>
      {rows.map(([name, value], n) => (
        <Fragment key={n}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
