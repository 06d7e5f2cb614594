import { createElement, Fragment, type ReactNode } from "react";

import { CHILD, type ChildProps, type ViewNode } from "../views/h.js";

/** A view as React's elements. */
export function toReact(node: ViewNode, drawChild: (place: ChildProps) => ReactNode): ReactNode {
  if (typeof node !== "object" || node === null) return node;
  const draw = (one: ViewNode): ReactNode => toReact(one, drawChild);
  // As arguments, and not as one list, children need no keys.
  if (Array.isArray(node)) return createElement(Fragment, null, ...node.map(draw));
  if (node.type === CHILD) return drawChild(node.props as unknown as ChildProps);
  const { children, ...props } = node.props;
  return createElement(node.type, { ...props, key: node.key ?? undefined }, ...children.map(draw));
}
