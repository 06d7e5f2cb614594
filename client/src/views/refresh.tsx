/** @jsxRuntime classic */
/** @jsx h */
import type { Localization } from "../labels/index.js";
import type { LocalStatus } from "../live-surfaces.js";
import { ownValue, textOf } from "../rich/values.js";
import { Glyph } from "./glyph.js";
import { h, type ViewElement } from "./h.js";
import { ICON_PATHS } from "./icon-paths.js";
import { action, defineView, dynamic } from "./view.js";

export const Refresh = defineView("Refresh", { status: dynamic, action }, (props, { l10n }) => {
  const { isLoading, checkedAt, hasFailed } = (ownValue(props.status, "local") ??
    {}) as LocalStatus;
  const cause = textOf(ownValue(props.status, "error"));
  const times = [ownValue(props.status, "at"), checkedAt].map(textOf);
  const fetchedAt = Math.max(...times.map((time) => Date.parse(time) || 0));
  const age = fetchedAt > 0 && l10n.text("dataFrom", { time: timeOf(fetchedAt, l10n) });
  return (
    <div className="sf-refresh" data-loading={isLoading || undefined}>
      <p className="sf-error" role="alert">
        {(cause || hasFailed) && l10n.text("notRefreshed")}
        {cause && withConnectLink(` ${cause}`, () => props.action?.())}
      </p>
      <p className="sf-note">{isLoading ? l10n.text("refreshing") : age}</p>
      <button
        type="button"
        className="sf-tool"
        aria-label={l10n.text("iconRefresh")}
        onClick={() => props.action?.()}
      >
        <Glyph path={ICON_PATHS.refresh} />
      </button>
    </div>
  );
});

/** A tool may have written the text, so only a page of this site's own becomes a link. */
function withConnectLink(text: string, refresh: () => void): ViewElement {
  const [before, url, ...after] = text.split(/(https?:\/\/\S+\/auth\/connect\/\S+)/);
  if (!url?.startsWith(`${globalThis.location?.origin}/`)) return <span>{text}</span>;
  const refreshOnReturn = (): void => window.addEventListener("focus", refresh, { once: true });
  return (
    <span>
      {before}
      <a href={url} target="_blank" rel="noopener" onClick={refreshOnReturn}>
        {url}
      </a>
      {after.join("")}
    </span>
  );
}

/** A time of day stays true while nothing draws it again, as "a minute ago" would not. */
function timeOf(moment: number, l10n: Localization): string {
  const day = l10n.dateFormat({ dateStyle: "medium" });
  const dateStyle = day.format(moment) === day.format(Date.now()) ? undefined : "medium";
  return l10n.dateFormat({ dateStyle, timeStyle: dateStyle ? "short" : "medium" }).format(moment);
}
