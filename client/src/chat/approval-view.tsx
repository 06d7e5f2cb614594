/** @jsxRuntime classic */
/** @jsx h */
import type { SyntheticEvent } from "react";

import type { Localization } from "../labels/index.js";
import type { Approval, ApprovalField } from "../types.js";
import { CHILD, h, type ViewElement, type ViewNode } from "../views/h.js";
import { connectView } from "./account-views.js";
import { editsOf, numberExample, textOf, valueOf } from "./approval-edits.js";
import type { ChatController } from "./controller.js";
import { asWords, remark, spellOut, titleOf } from "./step-words.js";

/** Shows every stored argument whole, since a title may leave some out. */
export function approvalView(
  approval: Approval,
  chat: ChatController,
  localization: Localization,
): ViewElement {
  if (approval.connect) return connectView(approval, approval.connect, chat, localization);
  const outline = chat.approvalSurface;
  const [{ sending }, { approver }] = [chat.state, chat];
  const { typed, refused } = approver.draftOf(approval.id);
  const { changes, unreadable } = editsOf(approval, typed, localization);
  const isEdited = changes !== undefined || unreadable.length > 0;
  // Deny is the form's button, so that Enter in the reason never approves.
  const deny = (event: SyntheticEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const reason = event.currentTarget.querySelector("input")?.value.trim();
    void approver.deny(approval.id, reason || undefined);
  };
  const row = (field: ApprovalField): ViewNode => {
    const label = spellOut(field.label);
    if (!field.editor) return fact(label, field.text ?? valueOf(approval, field));
    const isRefused = refused.includes(field.pointer);
    const control: Control = {
      "aria-label": label,
      "aria-invalid": isRefused,
      value: typed[field.pointer] ?? textOf(approval, field, localization),
      onChange: (event) => approver.edit(approval.id, field.pointer, event.currentTarget.value),
    };
    const spelt = spellOut(control.value);
    return [
      <dt>{label}</dt>,
      <dd className="editor">
        {editorView(field, control, localization)}
        {field.editor.kind === "number" && field.editor.currency}
        {spelt !== control.value && <bdi className="note">{spelt}</bdi>}
        {isRefused && (
          <span className="note bad" role="alert">
            {localization.text("editRefused")}
            {field.editor.kind === "number" &&
              unreadable.includes(field.pointer) &&
              ` ${localization.text("editLikeNumber", { example: numberExample(field.editor.scale, localization) })}`}
          </span>
        )}
      </dd>,
    ];
  };
  // An approval that an older server asked for has no fields.
  const rows = approval.fields?.length
    ? approval.fields.map(row)
    : Object.entries(approval.arguments ?? {}).map(([name, value]) =>
        fact(spellOut(asWords(name)), value),
      );
  const reason = localization.text("denyReason");
  const title = <bdi>{titleOf(approval)}</bdi>;
  return (
    <section
      className="approval"
      part="approval"
      role="group"
      aria-label={localization.text("approval")}
    >
      <small role="alert">{localization.text("needsApproval")}</small>
      {/* The server makes the title, which no longer holds once a value is changed. */}
      <h3>{isEdited ? <del>{title}</del> : title}</h3>
      {outline && <div className="outline">{h(CHILD, { id: "surface", path: outline.id })}</div>}
      {rows.length > 0 && [<p>{localization.text("approvalTerms")}</p>, <dl>{rows}</dl>]}
      {remark(approval, localization)}
      <form className="choices" onSubmit={deny}>
        <button
          type="button"
          className="primary"
          disabled={sending}
          onClick={() => approver.approve(approval)}
        >
          {localization.text(isEdited ? "approveEdited" : "approve")}
        </button>
        <button disabled={sending}>{localization.text("deny")}</button>
        <input dir="auto" aria-label={reason} placeholder={reason} />
      </form>
    </section>
  );
}

interface Control {
  "aria-label": string;
  "aria-invalid": boolean;
  value: string;
  onChange(event: { currentTarget: { value: string } }): void;
}

function fact(label: string, value: unknown): ViewNode {
  return [
    <dt>{label}</dt>,
    <dd>
      <bdi>{wordsOf(value)}</bdi>
    </dd>,
  ];
}

function wordsOf(value: unknown): string {
  return spellOut(typeof value === "string" ? value : JSON.stringify(value));
}

function editorView(field: ApprovalField, control: Control, localization: Localization): ViewNode {
  switch (field.editor?.kind) {
    case "number":
      return <input {...control} inputMode="decimal" dir="ltr" />;
    case "date":
      return <input {...control} type="date" />;
    case "choice": {
      const words = (value: unknown): string =>
        typeof value === "boolean"
          ? localization.text(value ? "editYes" : "editNo")
          : wordsOf(value);
      return (
        <select {...control}>
          <option value="" hidden />
          {field.editor.values.map((value) => (
            <option value={JSON.stringify(value)}>{words(value)}</option>
          ))}
        </select>
      );
    }
    default: {
      // It grows with its text, so that no part of what is approved is out of sight.
      const lines = control.value.split("\n");
      const rows = lines.reduce((sum, line) => sum + Math.floor(line.length / 20) + 1, 0);
      return <textarea {...control} rows={rows} dir="auto" />;
    }
  }
}
