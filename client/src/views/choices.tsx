/** @jsxRuntime classic */
/** @jsx h */
// The inputs that pick from options, or between yes and no.

import { mdiChevronDown } from "@mdi/js";

import { fold } from "../rich/table.js";
import { listOf, textOf } from "../rich/values.js";
import { type FieldUi, fieldOf, Labelled } from "./field.js";
import { Glyph } from "./glyph.js";
import { classes, h, type ViewElement, type ViewNode } from "./h.js";
import { checks, defineView, dynamic, flag, listOfObjects, type Props, word } from "./view.js";

const input = { label: dynamic, value: dynamic, checks };
const options = listOfObjects({ label: dynamic, value: word, note: dynamic });
const choice = { ...input, options, required: flag };

export const Select = defineView(
  "Select",
  { ...choice, placeholder: dynamic },
  (props, ui: FieldUi) => {
    const field = fieldOf(props, ui);
    const value = textOf(props.value);
    const isOffered = props.options.some((option) => option.value === value);
    // A choice that started empty and is not needed can be taken back.
    const startedEmpty = ui.memo("startedEmpty", [], () => value === "");
    const offersNone = !isOffered || (startedEmpty && !props.required);
    return (
      <Labelled id={ui.id} field={field}>
        <div className="sf-select">
          <select
            {...field.control}
            id={ui.id}
            className={classes("sf-control", !value && !isOffered && "sf-unchosen")}
            aria-required={props.required}
            value={value}
            onChange={({ currentTarget }) => field.edit(currentTarget.value)}
          >
            {offersNone && (
              <option value={isOffered ? "" : value}>
                {(!isOffered && value) || textOf(props.placeholder) || ui.l10n.text("choose")}
              </option>
            )}
            {props.options.map((option) => (
              <option value={option.value}>
                {[option.label, option.note].flatMap((part) => textOf(part) || []).join(" – ")}
              </option>
            ))}
          </select>
          <Glyph path={mdiChevronDown} />
        </div>
      </Labelled>
    );
  },
);

interface Group {
  takesMany: boolean;
  asChips?: boolean;
  chosen: unknown[];
  /** What is stored when these options are chosen. */
  store(chosen: unknown[]): unknown;
  filter?: ViewNode;
}

function drawGroup(props: Props<typeof choice>, ui: FieldUi, group: Group): ViewElement {
  const { takesMany, chosen } = group;
  const field = fieldOf(props, ui);
  const pick = (value: unknown): void => {
    const others = takesMany ? chosen.filter((one) => one !== value) : [];
    field.edit(group.store(takesMany && chosen.includes(value) ? others : [...others, value]));
  };
  return (
    <div
      className="sf-field"
      role={takesMany ? "group" : "radiogroup"}
      aria-labelledby={props.label ? ui.id : undefined}
      aria-required={takesMany ? undefined : props.required}
    >
      <p id={ui.id} className="sf-label" hidden={!props.label}>
        {field.label}
      </p>
      {group.filter}
      <div className={group.asChips ? "sf-chips" : "sf-options"}>
        {props.options.map(({ label, value, note }) => (
          <label className="sf-option">
            <input
              {...field.control}
              type={takesMany ? "checkbox" : "radio"}
              name={ui.id}
              checked={chosen.includes(value)}
              onChange={() => pick(value)}
            />
            <Caption label={<bdi>{textOf(label)}</bdi>} note={note} />
          </label>
        ))}
      </div>
      {field.error}
    </div>
  );
}

function Caption({ label, note }: { label: ViewNode; note?: unknown }): ViewElement {
  return (
    <span>
      <span>{label}</span>
      {textOf(note) && (
        <span className="sf-note">
          <bdi>{textOf(note)}</bdi>
        </span>
      )}
    </span>
  );
}

export const Radio = defineView("Radio", choice, (props, ui: FieldUi) =>
  drawGroup(props, ui, { takesMany: false, chosen: [textOf(props.value)], store: ([one]) => one }),
);

export const Checks = defineView("Checks", { ...choice, variant: word }, (props, ui: FieldUi) =>
  drawGroup(props, ui, {
    takesMany: true,
    asChips: props.variant === "chips",
    chosen: listOf(props.value),
    store: (chosen) => chosen,
  }),
);

export const ChoicePicker = defineView(
  "ChoicePicker",
  { ...input, options, variant: word, displayStyle: word, filterable: flag },
  (props, ui: FieldUi<{ search: string }>) => {
    const { search = "" } = ui.state;
    const found = props.options.filter(({ label }) => fold(textOf(label)).includes(fold(search)));
    return drawGroup({ ...props, options: found }, ui, {
      takesMany: props.variant === "multipleSelection",
      asChips: props.displayStyle === "chips",
      chosen: listOf(props.value),
      store: (chosen) => chosen,
      filter: props.filterable && (
        <input
          className="sf-control"
          type="search"
          aria-label={ui.l10n.text("search")}
          placeholder={ui.l10n.text("search")}
          value={search}
          onChange={({ currentTarget }) => ui.set({ search: currentTarget.value })}
        />
      ),
    });
  },
);

const toggle = { ...input, note: dynamic };

function drawToggle(props: Props<typeof toggle>, ui: FieldUi, role?: "switch"): ViewElement {
  const field = fieldOf(props, ui);
  return (
    <div className="sf-field">
      <label className={classes("sf-option", role && "sf-switch")}>
        <input
          {...field.control}
          type="checkbox"
          role={role}
          checked={props.value === true}
          onChange={() => field.edit(props.value !== true)}
        />
        <Caption label={field.label} note={props.note} />
      </label>
      {field.error}
    </div>
  );
}

export const CheckBox = defineView("CheckBox", input, (props, ui: FieldUi) =>
  drawToggle(props, ui),
);

export const Switch = defineView("Switch", toggle, (props, ui: FieldUi) =>
  drawToggle(props, ui, "switch"),
);
