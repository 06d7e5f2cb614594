import { Catalog, type ComponentApi, type FunctionImplementation } from "@a2ui/web_core/v0_9";
import { BASIC_FUNCTIONS, createBasicCatalogFunctions } from "@a2ui/web_core/v0_9/basic_catalog";

import type { FileLinks } from "../file-links.js";
import type { Localization } from "../labels/index.js";
import { formatMoment, type Precision, readMoment, zoneOffset } from "../rich/moments.js";

/** What an outline's `date`, `time` and `datetime` become. They stand for the locale's own forms. */
const USUAL_PATTERNS = new Map<unknown, Precision>([
  ["d MMM yyyy", "date"],
  ["HH:mm", "time"],
  ["d MMM yyyy, HH:mm", "datetime"],
]);

const functionsByLocale = new Map<string, FunctionImplementation[]>();

/** The catalog with its standard functions in the locale and time zone that the user has at each call. */
export function localize<Component extends ComponentApi>(
  catalog: Catalog<Component>,
  current: () => Localization,
  files?: FileLinks,
): Catalog<Component> {
  const localized = (standard: FunctionImplementation): FunctionImplementation => ({
    ...standard,
    execute(args, ...rest) {
      // A new tab would ask for a dialog's file without the user's token.
      if (standard.name === "openUrl" && files?.save(String(args.url))) return undefined;
      const localization = current();
      const { execute } = inLocale(standard, localization.locale);
      const moment = standard.name === "formatDate" ? readMoment(args.value) : undefined;
      const usual = USUAL_PATTERNS.get(args.format);
      if (moment && usual) return formatMoment(moment, localization, usual);
      if (!moment?.isInstant || args.format === "ISO") return execute(args, ...rest);
      // The standard function writes the time that it is given, so it gets the user's clock time.
      const clock = new Date(moment.ms + zoneOffset(moment.ms, localization));
      return execute({ ...args, value: clock.toISOString() }, ...rest);
    },
  });
  const functions = [...catalog.functions.values()].map((own) =>
    BASIC_FUNCTIONS.includes(own) ? localized(own) : own,
  );
  const { id, protocolVersion, components, themeSchema } = catalog;
  return new Catalog(id, protocolVersion, [...components.values()], functions, themeSchema);
}

function inLocale(standard: FunctionImplementation, locale: string): FunctionImplementation {
  const functions = functionsByLocale.get(locale) ?? createBasicCatalogFunctions({ locale });
  functionsByLocale.set(locale, functions);
  return functions.find(({ name }) => name === standard.name) ?? standard;
}
