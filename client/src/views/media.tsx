/** @jsxRuntime classic */
/** @jsx h */
// Pictures, icons, sound and film.

import { fileLinksOf } from "../file-links.js";
import { en, type LabelName } from "../labels/en.js";
import type { Localization } from "../labels/index.js";
import { ownValue, textOf } from "../rich/values.js";
import { Glyph } from "./glyph.js";
import { h, type ViewElement } from "./h.js";
import { ICON_PATHS } from "./icon-paths.js";
import { defineView, dynamic, listOfObjects, type Ui, word } from "./view.js";

/** An empty `src` would ask for the page itself. */
const sourceOf = (url: unknown): string | undefined => textOf(url) || undefined;

function Picture({ url, alt, ui }: { url: unknown; alt: string; ui: Ui }): ViewElement {
  const links = fileLinksOf.get(ui.context.dataContext.surface);
  const source = links ? links.pictureSource(textOf(url), () => ui.set({})) : url;
  return <img loading="lazy" referrerPolicy="no-referrer" src={sourceOf(source)} alt={alt} />;
}

export const Image = defineView(
  "Image",
  { url: dynamic, description: dynamic, fit: word, variant: word },
  ({ url, description, fit, variant = "mediumFeature" }, ui) => (
    <div className="sf-image" data-variant={variant} data-fit={fit}>
      <Picture url={url} alt={textOf(description)} ui={ui} />
    </div>
  ),
);

export const Gallery = defineView(
  "Gallery",
  { items: listOfObjects({ url: dynamic, description: dynamic, caption: dynamic }) },
  ({ items }, ui: Ui<{ shown: number }>) => {
    const shown = Math.min(ui.state.shown ?? 0, items.length - 1);
    const item = items[shown];
    if (!item) return undefined;
    const nameOf = (description: unknown, index: number): string =>
      textOf(description) || ui.l10n.text("pictureOf", { number: index + 1, count: items.length });
    return (
      <div className="sf-gallery">
        <figure>
          <Picture url={item.url} alt={nameOf(item.description, shown)} ui={ui} />
          {items.some(({ caption }) => caption) && (
            <figcaption className="sf-note">
              <bdi>{textOf(item.caption)}</bdi>
            </figcaption>
          )}
        </figure>
        {items.length > 1 && (
          <div className="sf-thumbnails">
            {items.map(({ url, description }, index) => (
              <button
                type="button"
                aria-pressed={index === shown}
                onClick={() => ui.set({ shown: index })}
              >
                <Picture url={url} alt={nameOf(description, index)} ui={ui} />
              </button>
            ))}
          </div>
        )}
      </div>
    );
  },
);

const ICON_LABELS: Record<string, LabelName> = {
  attachFile: "attach",
  close: "close",
  moreHoriz: "iconMore",
  moreVert: "iconMore",
  search: "search",
  send: "send",
  stop: "stop",
};

/** The icons that buttons use have labels. Any other has only its English name. */
function nameOfIcon(name: string, l10n: Localization): string {
  const label =
    ownValue(ICON_LABELS, name) ?? `icon${name.replace(/^./, (first) => first.toUpperCase())}`;
  if (Object.hasOwn(en, label as string)) return l10n.text(label as LabelName);
  return name.replaceAll(/[A-Z]/g, " $&").toLowerCase();
}

export const Icon = defineView("Icon", { name: dynamic }, ({ name }, { l10n }) => {
  const isNamed = typeof name === "string";
  const path = isNamed ? ownValue(ICON_PATHS, name) : ownValue(name, "svgPath");
  // It may be all that a button shows.
  const words = isNamed ? nameOfIcon(name, l10n) : undefined;
  return (
    <span className="sf-icon" role={words && "img"} aria-label={words}>
      <Glyph path={textOf(path)} points={isNamed && name.startsWith("arrow")} />
    </span>
  );
});

export const Video = defineView("Video", { url: dynamic }, ({ url }) => (
  <video className="sf-video" controls preload="metadata" src={sourceOf(url)} />
));

export const AudioPlayer = defineView(
  "AudioPlayer",
  { url: dynamic, description: dynamic },
  ({ url, description }, { id }) => (
    <div className="sf-field">
      <p id={id} className="sf-label">
        {textOf(description)}
      </p>
      <audio controls preload="metadata" aria-labelledby={id} src={sourceOf(url)} />
    </div>
  ),
);
