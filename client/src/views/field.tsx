/** @jsxRuntime classic */
/** @jsx h */
// What all inputs share: a label, and an error that shows once the user has had their turn.

import { checkMessage } from "../rich/check-messages.js";
import { ownValue, textOf } from "../rich/values.js";
import { h, type ViewElement, type ViewNode } from "./h.js";
import type { CommonProps, Ui } from "./view.js";

export interface FieldState {
  isEdited: boolean;
  showsError: boolean;
}

export type FieldUi<State = object> = Ui<FieldState & State>;

type FieldProps = CommonProps & { label?: unknown; required?: boolean };

export interface Field {
  error: ViewNode;
  label: ViewNode;
  /** For each of its `<input>`s. */
  control: object;
  edit(value: unknown): void;
}

/** `problem` is an error that no check has found. A `notice` is shown like one, and holds nothing up. */
export function fieldOf(
  props: FieldProps,
  ui: Ui<FieldState>,
  { problem, notice }: { problem?: string; notice?: string } = {},
): Field {
  const failed = props.validationErrors?.[0];
  const message = problem ?? (failed && checkMessage(failed, ui.l10n));
  const { componentModel, dataContext } = ui.context;
  const path = textOf(ownValue(componentModel.properties.value, "path"));
  const isShown = Boolean((notice ?? message) && ui.state.showsError);
  return {
    error: (
      <p id={`${ui.id}-error`} className="sf-error" aria-live="polite">
        {isShown && <bdi>{notice ?? message}</bdi>}
      </p>
    ),
    label: [
      <bdi>{textOf(props.label)}</bdi>,
      props.required && <span className="sf-required" aria-hidden />,
    ],
    control: {
      "aria-invalid": isShown || undefined,
      "aria-describedby": isShown ? `${ui.id}-error` : undefined,
      // A button that is held up asks the browser which inputs are invalid.
      "data-path": path && dataContext.nested(path).path,
      ref: (input: HTMLInputElement | null) => input?.setCustomValidity(message ?? ""),
      onInvalid: () => ui.set({ showsError: true }),
      onBlur: () => ui.state.isEdited && ui.set({ showsError: true }),
    },
    edit(value) {
      ui.edit("value", value);
      ui.set({ isEdited: true });
    },
  };
}

/** A label above one control, whose id is `id`. */
export function Labelled(props: { id: string; field: Field; children: ViewNode }): ViewElement {
  return (
    <div className="sf-field">
      <label className="sf-label" htmlFor={props.id}>
        {props.field.label}
      </label>
      {props.children}
      {props.field.error}
    </div>
  );
}
