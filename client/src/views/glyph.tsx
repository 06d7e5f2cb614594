/** @jsxRuntime classic */
/** @jsx h */
import { classes, h, type ViewElement } from "./h.js";

/** An icon that only decorates. One that `points` somewhere is mirrored for right-to-left. */
export function Glyph({ path, points }: { path: string; points?: boolean }): ViewElement {
  return (
    <svg className={classes("sf-glyph", points && "sf-points")} viewBox="0 0 24 24" aria-hidden>
      <path d={path} />
    </svg>
  );
}
