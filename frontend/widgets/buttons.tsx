/** Buttons that never submit the form around them. */

import type { ComponentProps } from "preact";

type Props = ComponentProps<"button">;

const button = (kind = "") => ({ class: more = "", ...props }: Props) => (
  <button type="button" class={`${kind} ${more}`.trim() || undefined} {...props} />
);

export const [Button, LinkButton, ToolButton] = [button(), button("link"), button("tool")];
