/** Buttons that never submit the form around them. */

import type { ComponentProps } from "preact";

type Props = ComponentProps<"button">;

const button = (look = "") => ({ class: more = "", ...props }: Props) => (
  <button type="button" class={`${look} ${more}`.trim() || undefined} {...props} />
);

export const [Button, LinkButton, ToolButton] = [button(), button("link"), button("tool")];
