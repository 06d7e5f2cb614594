import { Catalog, type ComponentApi, type FunctionImplementation } from "@a2ui/web_core/v0_9";
import { BASIC_FUNCTIONS, createBasicCatalogFunctions } from "@a2ui/web_core/v0_9/basic_catalog";

import type { Localization } from "../labels/index.js";

/** A date with a time and an offset. Any other is the same all over the world. */
const INSTANT = /T.*(?:Z|[+-]\d\d:?\d\d)$/;

/** The catalog with its standard functions in the user's locale and time zone. */
export function localize<Component extends ComponentApi>(
  catalog: Catalog<Component>,
  localization: Localization,
): Catalog<Component> {
  const local = createBasicCatalogFunctions({ locale: localization.locale });
  const functions = [...catalog.functions.values()].map((own) => {
    const replacement = BASIC_FUNCTIONS.includes(own) && local.find((f) => f.name === own.name);
    if (!replacement) return own;
    return own.name === "formatDate" ? inTimeZone(replacement, localization) : replacement;
  });
  const { id, protocolVersion, components, themeSchema } = catalog;
  return new Catalog(id, protocolVersion, [...components.values()], functions, themeSchema);
}

/** The standard function writes a time as its own offset has it, so it is given the user's. */
function inTimeZone(
  formatDate: FunctionImplementation,
  { timeZone }: Localization,
): FunctionImplementation {
  const zone = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  const local = (value: unknown): unknown => {
    const time = typeof value === "string" && INSTANT.test(value) ? Date.parse(value) : NaN;
    if (Number.isNaN(time)) return value;
    const offset = /[+-]\d\d:\d\d/.exec(zone.format(time))?.[0] ?? "+00:00";
    const shift = -Date.parse(`1970-01-01T00:00${offset}`);
    return new Date(time + shift).toISOString().replace("Z", offset);
  };
  return {
    ...formatDate,
    execute: (args, ...rest) => formatDate.execute({ ...args, value: local(args.value) }, ...rest),
  };
}
