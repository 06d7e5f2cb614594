// A table whose rows a tool sorts, and perhaps pages. Its `paging` data says what to ask for.

import type { TableQuery } from "./table.js";
import { numberOf, ownValue } from "./values.js";

/** Where one page of a tool's rows lies among all of them. */
export interface ToolPage {
  number: number;
  /** The rows of a full page. */
  size: number;
  total?: number;
}

export function queryOfPaging(paging: unknown, sortKeys: string[]): Omit<TableQuery, "search"> {
  const column = sortKeys.findIndex((key) => key !== "" && key === ownValue(paging, "sort"));
  const descending = ownValue(paging, "order") === "desc";
  return {
    sort: column < 0 ? undefined : { column, descending },
    page: Math.max(1, Math.trunc(numberOf(ownValue(paging, "page")) ?? 1)),
  };
}

export function pagingOf({ sort, page }: TableQuery, sortKeys: string[], size: unknown): object {
  const order = sort && { sort: sortKeys[sort.column], order: sort.descending ? "desc" : "asc" };
  return { page, size, ...order };
}

/** Without a total, only a short page is known to be the last. */
export function pageCount({ number, size, total }: ToolPage, rows: number): number {
  if (total !== undefined) return Math.max(number, Math.ceil(total / Math.max(size, 1)));
  return rows > 0 && rows >= size ? number + 1 : number;
}
