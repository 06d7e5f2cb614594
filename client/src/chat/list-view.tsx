/** @jsxRuntime classic */
/** @jsx h */
import type { KeyboardEvent, SyntheticEvent } from "react";

import type { DialogSummary } from "../types.js";
import { h, type ViewElement } from "../views/h.js";
import type { DialogPicker } from "./dialog-picker.js";
import { icon, ICONS } from "./marks.js";
import { type Audience, refusalNotice } from "./sentences.js";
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
  const { dialogs, hasMore, error, refusal, renaming } = picker.state;
  const problem = refusal ?? error;
  const item = (dialog: DialogSummary): ViewElement => (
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
      {problem !== undefined && problemView(refusalNotice(problem, audience))}
      {dialogs?.length === 0 && <p>{localization.text("noDialogs")}</p>}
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
  { id, title: stored }: DialogSummary,
  isOpen: boolean,
  picker: DialogPicker,
  { localization }: Audience,
): ViewElement[] {
  const title = stored || localization.text("untitled");
  const remove = (): unknown =>
    confirm(localization.text("confirmDelete", { title })) && picker.delete(id);
  const tool = (label: string, path: string, use: () => unknown): ViewElement => (
    <button type="button" className="quiet tool" aria-label={label} title={label} onClick={use}>
      {icon(path)}
    </button>
  );
  return [
    <button
      type="button"
      className="quiet title"
      aria-current={isOpen}
      onClick={() => picker.choose(id)}
    >
      <span dir="auto">{title}</span>
    </button>,
    tool(localization.text("renameDialog", { title }), ICONS.rename, () => picker.edit(id)),
    tool(localization.text("deleteDialog", { title }), ICONS.delete, remove),
  ];
}

function titleForm(dialog: DialogSummary, picker: DialogPicker, audience: Audience): ViewElement {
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
