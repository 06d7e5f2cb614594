// Views are written once, in JSX that makes plain objects. `lit/` and `react/` each draw those.

import type { JSX as ReactJsx } from "react";

/** An HTML or SVG element, with props named as React names them. */
export interface ViewElement {
  type: string;
  props: Record<string, unknown> & { children: ViewNode[] };
  key: string | null;
}

export type ViewNode = ViewElement | string | number | boolean | null | undefined | ViewNode[];

/** The type of an element that stands for another component of the surface. */
export const CHILD = "#child";

export interface ChildProps {
  id: string;
  /** Where its relative paths start in the data model. */
  path: string;
}

export function h(
  type: string | ((props: never) => ViewElement),
  attributes: Record<string, unknown> | null,
  ...children: ViewNode[]
): ViewElement {
  const { key, ...rest } = attributes ?? {};
  const props = { ...rest, children };
  const element = typeof type === "string" ? { type, props, key: null } : type(props as never);
  return key === undefined ? element : { ...element, key: String(key) };
}

export declare namespace h.JSX {
  type Element = ViewElement;
  type IntrinsicElements = ReactJsx.IntrinsicElements;
  type IntrinsicAttributes = { key?: string | number };
  type ElementChildrenAttribute = { children: unknown };
}

export function classes(...names: (string | false | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}
