/** @jsxRuntime classic */
/** @jsx h */
import type { KeyboardEvent, SyntheticEvent } from "react";

import type { ListedDialog } from "../types.js";
import { h, type ViewElement } from "../views/h.js";
import type { DialogPicker } from "./dialog-picker.js";
import { icon, ICONS } from "./marks.js";
import { type Audience, refusalNotice } from "./sentences.js";
import { toolButton } from "./tool-button.js";
import { problemView } from "./turn-view.js";

/** Shown in place of the list where that has no room. */
export function listBar(picker: DialogPicker, { localization }: Audience): ViewElement {
  const { isOpen } = picker.state;
  return (
    <div className="bar">
      <button
        type="button"
        className="quiet"
        aria-expanded={isOpen}
        onClick={() => picker.toggle()}
      >
        {icon(isOpen ? ICONS.close : ICONS.list)} {localization.text("dialogs")}
      </button>
    </div>
  );
}

export function listView(
  picker: DialogPicker,
  openId: string | undefined,
  audience: Audience,
): ViewElement {
  const { localization } = audience;
  const { dialogs, hasMore, error, refusal, renaming, query } = picker.state;
  const search = localization.text("searchDialogs");
  const problem = refusal ?? error;
  const item = (dialog: ListedDialog): ViewElement => (
    <li key={dialog.id}>
      {dialog.id === renaming
        ? titleForm(dialog, picker, audience)
        : itemButtons(dialog, dialog.id === openId, picker, audience)}
    </li>
  );
  return (
    <nav className="dialogs" part="dialogs" aria-label={localization.text("dialogs")}>
      <button
        type="button"
        className="new"
        data-new-dialog
        onClick={() => picker.choose(undefined)}
      >
        {icon(ICONS.add)} {localization.text("newDialog")}
      </button>
      <input
        type="search"
        dir="auto"
        maxLength={200}
        aria-label={search}
        placeholder={search}
        onChange={({ currentTarget }) => picker.search(currentTarget.value)}
      />
      {problem !== undefined && problemView(refusalNotice(problem, audience))}
      <p aria-live="polite">
        {dialogs?.length === 0 && localization.text(query ? "noMatches" : "noDialogs")}
      </p>
      <ul>{dialogs?.map(item)}</ul>
      {hasMore && (
        <button type="button" className="quiet" onClick={() => picker.showMore()}>
          {localization.text("moreDialogs")}
        </button>
      )}
    </nav>
  );
}

function itemButtons(
  { id, title: stored, match }: ListedDialog,
  isOpen: boolean,
  picker: DialogPicker,
  { localization }: Audience,
): ViewElement[] {
  const title = stored || localization.text("untitled");
  const remove = (): unknown =>
    confirm(localization.text("confirmDelete", { title })) && picker.delete(id);
  return [
    <button
      type="button"
      className="quiet title"
      aria-current={isOpen}
      onClick={() => picker.choose(id)}
    >
      <span dir="auto">{title}</span>
      {match && match.excerpt !== title && <small dir="auto">{match.excerpt}</small>}
    </button>,
    toolButton(localization.text("renameDialog", { title }), ICONS.rename, () => picker.edit(id)),
    toolButton(localization.text("deleteDialog", { title }), ICONS.delete, remove),
  ];
}

function titleForm(dialog: ListedDialog, picker: DialogPicker, audience: Audience): ViewElement {
  const save = (event: SyntheticEvent<HTMLFormElement>): void => {
    event.preventDefault();
    void picker.rename(dialog, event.currentTarget.querySelector("input")?.value.trim() ?? "");
  };
  const cancel = ({ key }: KeyboardEvent): unknown => key === "Escape" && picker.edit(undefined);
  const label = audience.localization.text("dialogTitle");
  return (
    <form onSubmit={save} onBlur={save} onKeyDown={cancel}>
      <input
        dir="auto"
        maxLength={500}
        aria-label={label}
        data-title={dialog.title ?? ""}
        ref={startEditing}
      />
    </form>
  );
}

/** Called once for each field, since it keeps its identity. */
function startEditing(input: HTMLInputElement | null): void {
  if (!input) return;
  input.value = input.dataset.title ?? "";
  input.focus();
  input.select();
}
