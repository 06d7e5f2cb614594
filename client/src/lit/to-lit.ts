import { nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { html, svg, unsafeStatic } from "lit/static-html.js";

import { CHILD, type ChildProps, type ViewElement, type ViewNode } from "../views/h.js";
import { attributes } from "./attributes.js";

/** A view as something that Lit can render. */
export function toLit(
  node: ViewNode,
  drawChild: (place: ChildProps) => unknown,
  inSvg = false,
): unknown {
  if (node == null || typeof node === "boolean" || node === "") return nothing;
  if (typeof node !== "object") return node;
  if (Array.isArray(node)) {
    const draw = (one: ViewNode): unknown => toLit(one, drawChild, inSvg);
    return node.every(isKeyed) ? repeat(node, ({ key }) => key, draw) : node.map(draw);
  }
  const { type, props } = node;
  if (type === CHILD) return drawChild(props as unknown as ChildProps);
  const [tag, template] = [unsafeStatic(type), inSvg ? svg : html];
  if (props.children.length === 0) return template`<${tag} ${attributes(props)}></${tag}>`;
  const content = toLit(props.children, drawChild, inSvg || type === "svg");
  return template`<${tag} ${attributes(props)}>${content}</${tag}>`;
}

function isKeyed(node: ViewNode): node is ViewElement {
  return typeof node === "object" && node !== null && "key" in node && node.key !== null;
}
