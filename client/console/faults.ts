import { html, nothing } from "lit";

import type { Fault } from "./inspected-run.js";

/** Each fault below the line that has it, or else below its place in the JSON. */
export function faultList(faults: readonly Fault[]): unknown {
  const item = ({ message, line, surfaceId, componentId, path }: Fault): unknown => {
    const place = line
      ? `${line.number}: ${line.text}`
      : [surfaceId, componentId, path].filter(Boolean).join(" › ");
    return html`<li class="problem">
      ${place ? html`<code>${place}</code>` : nothing}${message}
    </li>`;
  };
  return faults.length === 0
    ? nothing
    : html`<ul class="faults" aria-label="Faults">
        ${faults.map(item)}
      </ul>`;
}
