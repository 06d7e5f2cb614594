/** @jsxRuntime classic */
/** @jsx h */
// The inputs that take a text, a number, a date or a file.

import { readTypedNumber } from "../rich/amounts.js";
import { readMoment, zoneOffset } from "../rich/moments.js";
import { isBlank, numberOf, ownValue, textOf } from "../rich/values.js";
import { type FieldUi, fieldOf, Labelled } from "./field.js";
import { Glyph } from "./glyph.js";
import { h, type ViewElement } from "./h.js";
import { ICON_PATHS } from "./icon-paths.js";
import { checks, defineView, dynamic, flag, number, type Props, word } from "./view.js";

const input = { label: dynamic, value: dynamic, checks };
const textInput = { ...input, placeholder: dynamic, kind: word, required: flag };

interface TextOptions {
  /** What a typed text is stored as. */
  convert?: (typed: string) => unknown;
  /** The stored value as text. */
  shown?: string;
  problem?: string;
}

type TextUi = FieldUi<{ typed: string }>;

function drawText(props: Props<typeof textInput>, ui: TextUi, options: TextOptions): ViewElement {
  const { kind = "text" } = props;
  const { convert = String, shown = textOf(props.value) } = options;
  const { typed } = ui.state;
  const field = fieldOf(props, ui, options);
  // The decimal keypad of iOS has no minus key.
  const hasKeypad =
    kind === "number" && forbidsNegatives(ui.context.componentModel.properties.checks);
  const shared = {
    ...field.control,
    id: ui.id,
    className: "sf-control",
    placeholder: textOf(props.placeholder) || undefined,
    "aria-required": props.required,
    // "1.0" is on its way to "1.05", and must not be redrawn as "1".
    value: typed !== undefined && convert(typed) === props.value ? typed : shown,
    onChange: ({ currentTarget: { value } }: { currentTarget: { value: string } }) => {
      ui.set({ typed: value });
      field.edit(convert(value));
    },
  };
  return (
    <Labelled id={ui.id} field={field}>
      {kind === "long" ? (
        <textarea {...shared} rows={3} />
      ) : (
        <input
          {...shared}
          type={kind === "phone" ? "tel" : kind === "number" ? "text" : kind}
          inputMode={hasKeypad ? "decimal" : undefined}
        />
      )}
    </Labelled>
  );
}

function forbidsNegatives(written: unknown): boolean {
  if (typeof written !== "object" || written === null) return false;
  const call = ownValue(written, "call");
  if (call === "numeric") return (numberOf(ownValue(ownValue(written, "args"), "min")) ?? -1) >= 0;
  return call !== "not" && Object.values(written).some(forbidsNegatives);
}

/** A browser's own number field follows the browser's language, and hides what it cannot read. */
function numberOptions(
  value: unknown,
  { l10n }: TextUi,
  store: (number: number) => unknown,
): TextOptions {
  const number = numberOf(value);
  const digits = { useGrouping: false, maximumFractionDigits: 20, numberingSystem: "latn" };
  const isExact = (one?: number): one is number =>
    one !== undefined && Math.abs(one) <= Number.MAX_SAFE_INTEGER;
  return {
    // What is no number, or is one that a float would round, stays as it was typed.
    convert(typed) {
      const read = readTypedNumber(typed, l10n);
      return isExact(read) ? store(read) : typed.trim();
    },
    shown: isExact(number) ? l10n.numberFormat(digits).format(number) : undefined,
    problem: number === undefined && !isBlank(value) ? l10n.text("checkNumber") : undefined,
  };
}

export const Input = defineView("Input", textInput, (props, ui: TextUi) =>
  drawText(props, ui, props.kind === "number" ? numberOptions(props.value, ui, Number) : {}),
);

const KINDS: Record<string, string> = { longText: "long", number: "number", obscured: "password" };

export const TextField = defineView(
  "TextField",
  { ...input, variant: word, validationRegexp: word },
  (props, ui: TextUi) => {
    const { variant = "", validationRegexp = "" } = props;
    const text = textOf(props.value);
    const fits = text === "" || new RegExp(validationRegexp).test(text);
    const options = variant === "number" ? numberOptions(props.value, ui, String) : {};
    const problem = fits ? options.problem : ui.l10n.text("checkPattern");
    return drawText({ ...props, kind: KINDS[variant] }, ui, { ...options, problem });
  },
);

const dateInput = { ...input, min: dynamic, max: dynamic };

function drawDate(
  props: Props<typeof dateInput> & { required?: boolean },
  ui: FieldUi,
  kind: string,
): ViewElement {
  /** As the browser's input wants it: on the user's clock, with no offset. */
  const local = (value: unknown): string | undefined => {
    const moment = readMoment(textOf(value).replace(/^(\d\d:[\d:.]+)[Z+-].*/, "$1"));
    if (!moment) return undefined;
    const ms = moment.ms + (moment.isInstant ? zoneOffset(moment.ms, ui.l10n) : 0);
    return new Date(ms).toISOString().slice(kind === "time" ? 11 : 0, kind === "date" ? 10 : 16);
  };
  const [value = "", min, max] = [props.value, props.min, props.max].map(local);
  const isOutside = value !== "" && ((min && value < min) || (max && value > max));
  const field = fieldOf(props, ui, {
    problem: isOutside ? ui.l10n.text("checkDateRange") : undefined,
  });
  return (
    <Labelled id={ui.id} field={field}>
      <input
        {...field.control}
        id={ui.id}
        className="sf-control"
        type={kind === "datetime" ? "datetime-local" : kind}
        aria-label={props.label ? undefined : ui.l10n.text(kind === "time" ? "time" : "date")}
        aria-required={props.required}
        min={min}
        // With no upper bound, the year would take six digits.
        max={max ?? local("9999-12-31T23:59")}
        value={value}
        onChange={({ currentTarget }) => field.edit(currentTarget.value)}
      />
    </Labelled>
  );
}

export const DateInput = defineView(
  "Date",
  { ...dateInput, kind: word, required: flag },
  (props, ui: FieldUi) => drawDate(props, ui, props.kind ?? "date"),
);

export const DateTimeInput = defineView(
  "DateTimeInput",
  { ...dateInput, enableDate: flag, enableTime: flag },
  (props, ui: FieldUi) =>
    drawDate(props, ui, !props.enableTime ? "date" : props.enableDate ? "datetime" : "time"),
);

export const Slider = defineView(
  "Slider",
  { ...input, min: number, max: number, step: number },
  (props, ui: FieldUi) => {
    const { min = 0, max = 100, step = 1 } = props;
    const value = numberOf(props.value) ?? min;
    const field = fieldOf(props, ui);
    return (
      <div className="sf-field">
        <div className="sf-spread">
          <label className="sf-label" htmlFor={ui.id}>
            {field.label}
          </label>
          <span className="sf-label" aria-hidden>
            {ui.l10n.numberFormat({ maximumFractionDigits: 10 }).format(value)}
          </span>
        </div>
        <input
          {...field.control}
          id={ui.id}
          className="sf-slider"
          type="range"
          aria-label={props.label ? undefined : ui.l10n.text("amount")}
          style={{ "--sf-filled": `${((value - min) / (max - min || 1)) * 100}%` } as object}
          min={min}
          max={max}
          step={step}
          value={value}
          onChange={({ currentTarget }) => field.edit(Number(currentTarget.value))}
        />
        {field.error}
      </div>
    );
  },
);

export const Upload = defineView(
  "Upload",
  { ...input, accept: word, required: flag },
  (props, ui: FieldUi<{ sending: File; notice: string }>) => {
    const { l10n, upload, state } = ui;
    const progress = state.sending && l10n.text("uploading", { name: state.sending.name });
    const field = fieldOf(props, ui, { problem: progress, notice: state.notice });
    const send = async (chooser: HTMLInputElement): Promise<void> => {
      const file = chooser.files?.[0];
      // So that the same file can be chosen again after a failure.
      chooser.value = "";
      if (!file || !upload) return;
      const { name } = file;
      if (!isAccepted(file, props.accept)) {
        return ui.set({ notice: l10n.text("wrongKindOfFile", { name }), showsError: true });
      }
      ui.set({ sending: file, notice: undefined, showsError: false });
      try {
        field.edit(await upload(file));
      } catch {
        ui.set({ notice: l10n.text("notAttached", { name }), showsError: true });
      }
      ui.set({ sending: undefined });
    };
    const stored = textOf(props.value);
    const idle = stored || l10n.text(upload ? "chooseFile" : "noUploads");
    return (
      <Labelled id={ui.id} field={field}>
        <div className="sf-upload">
          <Glyph path={stored ? ICON_PATHS.document : ICON_PATHS.upload} />
          <bdi role="status">{progress ?? idle}</bdi>
          <input
            {...field.control}
            id={ui.id}
            type="file"
            accept={props.accept}
            disabled={!upload}
            onClick={(event) => state.sending && event.preventDefault()}
            onChange={({ currentTarget }) => void send(currentTarget)}
          />
        </div>
      </Labelled>
    );
  },
);

/** A browser holds its file chooser to `accept`, but not a file that is dropped. */
function isAccepted({ name, type }: File, accept = ""): boolean {
  const kinds = accept.toLowerCase().match(/[^\s,]+/g) ?? ["*/*"];
  return kinds.some((kind) =>
    kind.startsWith(".")
      ? name.toLowerCase().endsWith(kind)
      : [type, `${type.split("/")[0]}/*`, "*/*"].includes(kind),
  );
}
