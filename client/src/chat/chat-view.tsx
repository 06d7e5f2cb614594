/** @jsxRuntime classic */
/** @jsx h */
// The chat's markup, for Lit and React alike. Each fills in the children "surface", "welcome" and "note".

import { SurfacedError } from "../error.js";
import { CHILD, classes, h, type ViewElement, type ViewNode } from "../views/h.js";
import { signInLink } from "./account-views.js";
import { isUnderWay } from "./attachments.js";
import { composerView, pendingView } from "./composer-view.js";
import type { ChatController } from "./controller.js";
import { listBar, listView } from "./list-view.js";
import type { ChatOptions, ChatPage } from "./page.js";
import { activityLabel, refusalNotice } from "./sentences.js";
import { problemView, surfaceView, type TurnSetting, turnView } from "./turn-view.js";

export function chatView(page: ChatPage, options: ChatOptions): ViewElement {
  const { chat, picker, focus } = page;
  const { localization, dialogId } = chat.state;
  const { developer = false, describeAction } = options;
  const setting: TurnSetting = { chat, localization, developer, describeAction, focus };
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
          {pendingView(setting)}
          {composerView(setting, options)}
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
  const { dialog, refusal } = chat.state;
  const signIn = (error: unknown): ViewNode =>
    error instanceof SurfacedError && error.status === 401 && signInLink(chat);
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
    return problemView(refusalNotice(dialog.error, setting), [signIn(dialog.error), remedy]);
  }
  const isAboutFiles = refusal instanceof SurfacedError && refusal.code === "file_missing";
  if (isAboutFiles && chat.composer.attachments.uploads.every(isUnderWay)) return null;
  return refusal !== undefined && problemView(refusalNotice(refusal, setting), signIn(refusal));
}

function status({ state, composer }: ChatController): ViewNode {
  const { dialog, localization, notice, sending } = state;
  const { ready, uploads } = composer.attachments;
  const isUsersMove = dialog?.active?.approval !== undefined;
  const awaited = composer.state.isSending ? uploads.find(isUnderWay) : undefined;
  const activity = dialog && activityLabel(dialog);
  const label = notice || (awaited && "uploading") || activity || (sending && "working");
  if (label) {
    return (
      <span className={classes(label === "working" && !activity && "if-slow")}>
        {!isUsersMove && !notice && <i className="spinner" />}
        {localization.text(label, { name: awaited?.file.name ?? "" })}
      </span>
    );
  }
  if (ready.length === 0) return null;
  const list = new Intl.ListFormat(localization.locale, { style: "narrow" });
  const names = list.format(ready.map(({ name }) => name));
  return <p className="unseen">{localization.text("attached", { names })}</p>;
}
