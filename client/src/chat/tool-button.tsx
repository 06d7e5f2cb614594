/** @jsxRuntime classic */
/** @jsx h */
import type { ButtonHTMLAttributes } from "react";

import { classes, h, type ViewElement } from "../views/h.js";
import { icon } from "./marks.js";

/** A quiet button that shows only an icon, and names itself in a tooltip. */
export function toolButton(
  label: string,
  path: string,
  use: () => unknown,
  { className, ...more }: ButtonHTMLAttributes<HTMLButtonElement> = {},
): ViewElement {
  return (
    <button
      {...more}
      type="button"
      className={classes("quiet tool", className)}
      aria-label={label}
      title={label}
      onClick={() => more["aria-disabled"] || use()}
    >
      {icon(path)}
    </button>
  );
}
