import { z } from "zod";

import { dynamic, flag, listOfObjects, number, tones, word } from "./view.js";

/**
 * A ChildList that the binder leaves alone. It would resolve a template for every row, where a
 * table draws it only for those on the page.
 */
export const rowTemplate = z.custom<string[] | { componentId: string; path: string }>().optional();

export const columns = listOfObjects({
  heading: dynamic,
  field: z.union([z.string(), z.array(z.string())]),
  type: word,
  currency: word,
  divisor: number,
  tones,
  total: word,
  cell: rowTemplate,
  secondAxis: flag,
});
