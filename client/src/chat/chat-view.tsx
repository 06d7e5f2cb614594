/** @jsxRuntime classic */
/** @jsx h */
// The chat's markup, for Lit and React alike. Each fills in the children "surface", "welcome" and "note".

import type { KeyboardEvent, SyntheticEvent } from "react";

import { SurfacedError } from "../error.js";
import { CHILD, classes, h, type ViewElement, type ViewNode } from "../views/h.js";
import { isEnter } from "../views/keys.js";
import type { ChatController } from "./controller.js";
import { listBar, listView } from "./list-view.js";
import { icon, ICONS } from "./marks.js";
import type { ChatOptions, ChatPage } from "./page.js";
import { activityLabel, refusalNotice } from "./sentences.js";
import { problemView, surfaceView, type TurnSetting, turnView } from "./turn-view.js";

export function chatView(page: ChatPage, options: ChatOptions): ViewElement {
  const { chat, picker } = page;
  const { localization, dialogId } = chat.state;
  const { developer = false, describeAction } = options;
  const setting: TurnSetting = { chat, localization, developer, describeAction };
  return (
    <div
      className={classes("frame", picker?.state.isOpen && "listing")}
      lang={localization.locale}
      dir={localization.direction}
    >
      {picker && [listBar(picker, setting), listView(picker, dialogId, setting)]}
      <div className="conversation">
        <div
          className="log"
          part="log"
          role="group"
          aria-label={localization.text("conversation")}
          tabIndex={0}
        >
          {log(setting)}
        </div>
        <div className="foot">
          {problem(setting)}
          <div className="status" role="status">
            {status(chat)}
          </div>
          {composer(chat, options)}
          {h(CHILD, { id: "note" })}
        </div>
      </div>
    </div>
  );
}

function log(setting: TurnSetting): ViewNode {
  const { chat, localization } = setting;
  const { dialogId, dialog, transcript, sending } = chat.state;
  const isEmpty = dialog?.connection === "live" && dialog.turns.length === 0 && !sending;
  return [
    (!dialogId || isEmpty) && h(CHILD, { id: "welcome" }),
    dialog?.hasEarlier && (
      <button type="button" className="earlier" onClick={() => chat.loadEarlier()}>
        {localization.text("showEarlier")}
      </button>
    ),
    transcript?.leading.map((surface) => surfaceView(surface, localization)),
    transcript?.turns.map((turn) => turnView(turn, setting)),
  ];
}

function problem(setting: TurnSetting): ViewNode {
  const { chat, localization } = setting;
  const { dialog, refusal, notAttached } = chat.state;
  if (dialog?.error) {
    const isGone = dialog.error instanceof SurfacedError && dialog.error.code === "not_found";
    const remedy = (
      <button
        type="button"
        data-new-dialog={isGone || undefined}
        onClick={() => (isGone ? chat.choose(undefined) : chat.reconnect())}
      >
        {localization.text(isGone ? "newDialog" : "reconnect")}
      </button>
    );
    return problemView(refusalNotice(dialog.error, setting), remedy);
  }
  if (refusal === undefined) return null;
  const { text, detail } = refusalNotice(refusal, setting);
  const files = notAttached.map((name) => localization.text("notAttached", { name }));
  return problemView({ text: [...files, text].join(" "), detail });
}

function status({ state }: ChatController): ViewNode {
  const { dialog, localization, attached, isHeldBack, sending, uploading } = state;
  const isUsersMove = dialog?.active?.approval !== undefined;
  const hint = isHeldBack && (isUsersMove ? "decideFirst" : "waitForAnswer");
  const activity = dialog && activityLabel(dialog);
  const label = hint || (uploading && "uploading") || activity || (sending && "working");
  if (label) {
    return (
      <span className={classes(hint && "hint", label === "working" && !activity && "if-slow")}>
        {!isUsersMove && <i className="spinner" />}
        {localization.text(label, { name: uploading ?? "" })}
      </span>
    );
  }
  if (attached.length === 0) return null;
  const names = new Intl.ListFormat(localization.locale, { style: "narrow" }).format(attached);
  return <span>{localization.text("attached", { names })}</span>;
}

function composer(chat: ChatController, { attachments, placeholder }: ChatOptions): ViewElement {
  const { localization, dialog, sending } = chat.state;
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    void chat.sendDraft();
  };
  const keyDown = (event: KeyboardEvent): void => {
    if (isEnter(event) && !event.shiftKey) submit(event);
  };
  const attach = ({ currentTarget: input }: SyntheticEvent<HTMLInputElement>): void => {
    const files = [...(input.files ?? [])];
    input.value = "";
    if (files.length > 0) chat.attach(files);
  };
  const stop = (click: SyntheticEvent): void => {
    // The run may end during the click, which would then be one on Send.
    click.preventDefault();
    void chat.stop();
  };
  return (
    <form className="composer" part="composer" onSubmit={submit}>
      {attachments && (
        <label className="attach" title={localization.text("attach")}>
          {icon(ICONS.add)}
          <input type="file" multiple aria-label={localization.text("attach")} onChange={attach} />
        </label>
      )}
      <textarea
        rows={1}
        dir="auto"
        enterKeyHint="send"
        aria-label={localization.text("message")}
        placeholder={placeholder ?? localization.text("placeholder")}
        onKeyDown={keyDown}
        onChange={({ currentTarget }) => (chat.draft = currentTarget.value)}
      />
      {dialog?.active ? (
        <button type="button" disabled={sending} onClick={stop}>
          {localization.text("stop")}
        </button>
      ) : (
        <button className="primary" disabled={sending}>
          {localization.text("send")}
        </button>
      )}
    </form>
  );
}
