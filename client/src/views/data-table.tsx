/** @jsxRuntime classic */
/** @jsx h */
// Draws a table's model. Both Table and Chart use it.

import { mdiArrowDown, mdiArrowUp, mdiChevronLeft, mdiChevronRight } from "@mdi/js";

import type { Localization } from "../labels/index.js";
import type { Column } from "../rich/columns.js";
import { toCsv } from "../rich/csv.js";
import { nextSort, type TableModel, type TablePage, type TableQuery } from "../rich/table.js";
import { saveFile } from "../save-file.js";
import { Glyph } from "./glyph.js";
import { classes, h, type ViewElement, type ViewNode } from "./h.js";
import { ICON_PATHS } from "./icon-paths.js";

export interface DataTableProps {
  id: string;
  l10n: Localization;
  model: TableModel;
  /** For screen readers, and for the file that it is saved as. */
  name: string;
  showsName?: boolean;
  query: TableQuery;
  onQuery(query: TableQuery): void;
  /** By default, every column can be. */
  canSort?(column: number): boolean;
  /** In place of a cell's text. */
  cell?(column: number, row: number): ViewNode;
  actions?(row: number): ViewNode;
  selection?: { keys: unknown[]; onChange(keys: unknown[]): void };
}

// The roles are written out because some browsers drop a table's own when it is laid out as cards.
export function DataTable(props: DataTableProps): ViewElement {
  const { id, l10n, model, name, query, actions, selection } = props;
  const page = model.page(query);
  // A search, like an export, would see only one of a tool's pages.
  const isSearchable =
    !model.toolPage && (model.rows.length > model.pageSize || query.search !== "");
  const width = model.columns.length + (actions ? 1 : 0);
  const lengths = model.columns.map((column) => lengthOf(column, page.rows));
  const chosen = new Set(selection?.keys);
  const choose = (rows: number[], isChosen: boolean): void => {
    const keys = new Set(chosen);
    for (const row of rows) keys[isChosen ? "add" : "delete"](model.keyOf(row));
    selection?.onChange([...keys]);
  };
  const tick = (rows: number[], label: string): ViewNode => {
    const count = rows.filter((row) => chosen.has(model.keyOf(row))).length;
    return (
      <label className="sf-option">
        <input
          type="checkbox"
          aria-label={label}
          checked={count > 0 && count === rows.length}
          ref={(box) => void (box && (box.indeterminate = count > 0 && count < rows.length))}
          onChange={() => choose(rows, count < rows.length)}
        />
      </label>
    );
  };
  // When other data takes a row's place, its buttons are new ones, and so are guarded from taps.
  const bodyRow = (row: number): ViewNode => (
    <tr
      key={JSON.stringify(model.keyOf(row))}
      role="row"
      className={classes(chosen.has(model.keyOf(row)) && "sf-chosen")}
    >
      {selection && (
        <td role="cell" className="sf-tick">
          {tick([row], l10n.text("selectRow", { name: model.columns[0]?.text(row) ?? "" }))}
        </td>
      )}
      {model.columns.map((column, index) => {
        const content = props.cell?.(index, row) ?? <bdi>{column.text(row)}</bdi>;
        return index === 0 && column.text(row) ? (
          <th
            role="rowheader"
            scope="row"
            id={`${id}-${row}`}
            data-kind={column.kind}
            className={classes("sf-first", lengths[index])}
          >
            {content}
          </th>
        ) : (
          <Cell column={column} className={lengths[index]}>
            {content}
          </Cell>
        );
      })}
      {actions && (
        <td role="cell" className="sf-row-actions">
          {actions(row)}
        </td>
      )}
    </tr>
  );
  return (
    <div className="sf-table" data-width={width > 5 ? "wide" : width > 3 ? "medium" : "narrow"}>
      {(props.showsName || isSearchable) && (
        <div className="sf-spread">
          {props.showsName && (
            <h2 className="sf-title">
              <bdi>{name}</bdi>
            </h2>
          )}
          {isSearchable && <Search {...props} />}
        </div>
      )}
      <div className="sf-scroller" role="group" aria-label={name} tabIndex={0}>
        <table role="table" aria-label={name}>
          <thead role="rowgroup">
            <tr role="row">
              {selection && (
                <td role="cell" className="sf-tick">
                  {tick(page.matches, l10n.text("selectAll", { count: page.matches.length }))}
                </td>
              )}
              {model.columns.map((column, index) => (
                <Heading {...props} column={column} index={index} />
              ))}
              {actions && (
                <th role="columnheader" scope="col" className="sf-row-actions">
                  <span className="sf-unseen">{l10n.text("rowActions")}</span>
                </th>
              )}
            </tr>
          </thead>
          <tbody role="rowgroup">{page.rows.map(bodyRow)}</tbody>
          {page.matches.length > 0 && model.columns.some(({ spec }) => spec.total) && (
            <Totals {...props} page={page} />
          )}
        </table>
        {page.matches.length === 0 && (
          <p className="sf-empty">{l10n.text(query.search ? "noMatches" : "noRows")}</p>
        )}
      </div>
      <Footer {...props} page={page} />
    </div>
  );
}

/** A short text, such as an id, is not broken, and on a card a long one gets a line of its own. */
function lengthOf({ text }: Column, rows: number[]): string | undefined {
  const longest = Math.max(0, ...rows.map((row) => text(row).length));
  return longest <= 10 ? "sf-short" : longest > 26 ? "sf-long" : undefined;
}

function Cell(props: { column: Column; className?: string; children: ViewNode }): ViewElement {
  const { column, className, children } = props;
  return (
    <td role="cell" className={className} data-kind={column.kind} data-heading={column.heading}>
      {children}
    </td>
  );
}

function Search({ l10n, name, query, onQuery }: DataTableProps): ViewElement {
  return (
    <div className="sf-search">
      <Glyph path={ICON_PATHS.search} />
      <input
        className="sf-control"
        type="search"
        aria-label={l10n.text("searchIn", { name })}
        placeholder={l10n.text("search")}
        value={query.search}
        onChange={({ currentTarget }) =>
          onQuery({ ...query, search: currentTarget.value, page: 1 })
        }
      />
    </div>
  );
}

function Heading(props: DataTableProps & { column: Column; index: number }): ViewElement {
  const { column, index, query, onQuery } = props;
  const sort = query.sort?.column === index ? query.sort : undefined;
  if (!column.heading) return <td role="cell" />;
  return (
    <th
      role="columnheader"
      scope="col"
      className={classes(index === 0 && "sf-first")}
      data-kind={column.kind}
      aria-sort={sort && (sort.descending ? "descending" : "ascending")}
    >
      {props.canSort?.(index) === false ? (
        <bdi className="sf-unsorted">{column.heading}</bdi>
      ) : (
        <button
          type="button"
          onClick={() => onQuery({ ...query, sort: nextSort(query.sort, index), page: 1 })}
        >
          <bdi>{column.heading}</bdi>
          <Glyph path={sort?.descending ? mdiArrowDown : mdiArrowUp} />
        </button>
      )}
    </th>
  );
}

function Totals(props: DataTableProps & { page: TablePage }): ViewElement {
  const { l10n, model, page } = props;
  const kinds = new Set(model.columns.flatMap(({ spec }) => spec.total ?? []));
  const word = l10n.text(kinds.has("sum") ? "total" : "average");
  return (
    <tfoot role="rowgroup">
      <tr role="row">
        {props.selection && <td role="cell" className="sf-tick" />}
        {model.columns.map((column, index) => {
          const total = model.total(column, page.matches);
          if (total === undefined && index === 0) {
            return (
              <th role="rowheader" scope="row">
                {word}
              </th>
            );
          }
          if (total === undefined) return <td role="cell" />;
          const needsWord = index === 0 || (kinds.size > 1 && column.spec.total === "average");
          return (
            <Cell column={column}>
              {needsWord && (
                <span className="sf-note">
                  {`${l10n.text(column.spec.total === "sum" ? "total" : "average")} `}
                </span>
              )}
              <bdi>{total}</bdi>
            </Cell>
          );
        })}
        {props.actions && <td role="cell" />}
      </tr>
    </tfoot>
  );
}

function Footer(props: DataTableProps & { page: TablePage }): ViewElement {
  const { l10n, model, name, page, query, onQuery, selection } = props;
  const count = model.toolPage ? model.toolPage.total : page.matches.length;
  const [first, last] = [page.offset + 1, page.offset + page.rows.length];
  const range =
    count === undefined
      ? l10n.numberFormat().formatRange(first, Math.max(first, last))
      : l10n.text("rowRange", { first, last, count });
  const isRange = page.count > 1 && page.rows.length > 0;
  const status = [
    isRange ? range : l10n.text("rowCount", { count: page.rows.length }),
    selection?.keys.length ? l10n.text("selectedCount", { count: selection.keys.length }) : [],
  ];
  const turn = (label: string, path: string, to: number): ViewNode => {
    const exists = to >= 1 && to <= page.count;
    const go = (button: Element): void => {
      onQuery({ ...query, page: to });
      const body = button.closest(".sf-table")?.querySelector("tbody");
      requestAnimationFrame(() => body?.rows[0]?.scrollIntoView({ block: "nearest" }));
    };
    return (
      <button
        type="button"
        className="sf-tool"
        aria-label={label}
        aria-disabled={!exists}
        onClick={({ currentTarget }) => exists && go(currentTarget)}
      >
        <Glyph path={path} points />
      </button>
    );
  };
  return (
    <div className="sf-table-foot">
      <p className="sf-note" aria-live="polite">
        {status.flat().join(" · ")}
      </p>
      {!(model.toolPage && page.count > 1) && (
        <button
          type="button"
          className="sf-tool"
          aria-label={l10n.text("downloadCsv")}
          onClick={() => save(`${name}.csv`, toCsv(model.columns, page.matches, l10n))}
        >
          <Glyph path={ICON_PATHS.download} />
          CSV
        </button>
      )}
      {page.count > 1 && [
        turn(l10n.text("previousPage"), mdiChevronLeft, page.number - 1),
        turn(l10n.text("nextPage"), mdiChevronRight, page.number + 1),
      ]}
    </div>
  );
}

function save(name: string, csv: string): void {
  saveFile(name, new Blob([csv], { type: "text/csv;charset=utf-8" }));
}
