import { noChange } from "lit";
import { Directive, directive, type ElementPart } from "lit/directive.js";

type Props = Record<string, unknown>;
type Control = HTMLInputElement;

const ATTRIBUTES: Record<string, string> = { className: "class", htmlFor: "for" };
const EVENTS: Record<string, string> = { onChange: "input", onBlur: "focusout" };

/** Gives an element the props of a view's element, which are named as React names them. */
class AttributesDirective extends Directive {
  #props: Props = {};
  readonly #listening = new Set<string>();

  render(_props: Props): unknown {
    return noChange;
  }

  override update(part: ElementPart, [props]: [Props]): unknown {
    const element = part.element as HTMLElement;
    const old = this.#props;
    this.#props = props;
    for (const name of Object.keys({ ...old, ...props })) {
      if (props[name] !== old[name]) this.#set(element, name, props[name], old[name]);
    }
    // Last, since a slider's range limits its value; and always, since the user changes these too.
    if ("checked" in props) (element as Control).checked = props.checked === true;
    if ("value" in props) setValue(element as Control, String(props.value));
    return noChange;
  }

  #set(element: HTMLElement, name: string, value: unknown, old: unknown): void {
    if (name === "children" || name === "value" || name === "checked") return;
    if (name === "ref") {
      // By then the element is in the page.
      queueMicrotask(() => (value as ((element: Element) => void) | undefined)?.(element));
    } else if (name === "style") {
      setStyle(element, { ...(value as Props) }, { ...(old as Props) });
    } else if (name === "dangerouslySetInnerHTML") {
      const [html, before] = [value, old].map((one) => (one as { __html?: string })?.__html);
      if (html !== before) element.innerHTML = html ?? "";
    } else if (/^on[A-Z]/.test(name)) {
      this.#listen(element, name);
    } else if (value == null || (value === false && !name.includes("-"))) {
      element.removeAttribute(ATTRIBUTES[name] ?? name);
    } else {
      const text = value === true && !name.includes("-") ? "" : String(value);
      element.setAttribute(ATTRIBUTES[name] ?? name, text);
    }
  }

  #listen(element: Element, name: string): void {
    if (this.#listening.has(name)) return;
    this.#listening.add(name);
    element.addEventListener(EVENTS[name] ?? name.slice(2).toLowerCase(), (event) => {
      (this.#props[name] as ((event: Event) => void) | undefined)?.(event);
    });
  }
}

/** Through the CSSOM, which a Content-Security-Policy allows where it forbids the attribute. */
function setStyle({ style }: HTMLElement, rules: Props, old: Props): void {
  for (const name of Object.keys({ ...old, ...rules })) {
    const property = name.replaceAll(/[A-Z]/g, "-$&").toLowerCase();
    style.setProperty(property, String(rules[name] ?? ""));
  }
}

function setValue(control: Control, value: string): void {
  if (control.localName === "select") {
    // Its options are drawn after it.
    return queueMicrotask(() => (control.value = value));
  }
  if (control.localName === "option") return control.setAttribute("value", value);
  if (control.value !== value) control.value = value;
}

export const attributes = directive(AttributesDirective);
