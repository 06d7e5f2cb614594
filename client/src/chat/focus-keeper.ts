import { measureControls } from "../control-layout.js";

/** The focused element, and what is needed to find its like once it has gone. */
interface Place {
  element: HTMLElement;
  surfaceId?: string;
  /** Where the focus waits if there is no such element. */
  fallback: string;
}

/**
 * Keeps the focus from falling to the page's body when the control that has it is disabled, made
 * inert or removed. It waits at the latest turn, and returns when the control or its like does.
 * It never returns to a control that is scrolled out of view, where a key would press it unseen.
 */
export class FocusKeeper {
  #place?: Place;
  #waitingAt?: HTMLElement;

  /** `root` holds the chat's markup. */
  constructor(private readonly root: HTMLElement | ShadowRoot) {}

  /** Call it before the markup changes. */
  note(): void {
    const element = focused();
    if (element && element === this.#waitingAt) return;
    if (!element && this.#place && !isUsable(this.#place.element)) return;
    const path = element ? ancestorsOf(element) : [];
    const within = (selector: string): HTMLElement | undefined =>
      path.find(
        (node): node is HTMLElement => node instanceof HTMLElement && node.matches(selector),
      );
    this.#waitingAt = undefined;
    if (!element || !path.includes(this.root)) {
      this.#place = undefined;
    } else if (within("nav.dialogs")) {
      this.#place = { element, fallback: "nav.dialogs .new" };
    } else {
      // After a tap, the focus in the text field would open a phone's keyboard.
      const isTyping = within(".composer, .pending") && element.matches(":focus-visible");
      const surfaceId = within("[data-surface]")?.dataset.surface;
      this.#place = { element, surfaceId, fallback: isTyping ? ".composer textarea" : LAST_TURN };
    }
  }

  /** Call it after the markup has changed. */
  mend(): void {
    const [place, now] = [this.#place, focused()];
    if (!place || (now && now !== this.#waitingAt && isUsable(now))) return;
    const found = isUsable(place.element) ? place.element : this.#likeOf(place);
    const control = found && !this.#isScrolledAway(found) ? found : undefined;
    const waiting = [place.fallback, ".bar button", LAST_TURN, ".composer textarea"]
      .map((selector) => this.root.querySelector<HTMLElement>(selector))
      .find((element) => element && isUsable(element));
    this.#waitingAt = control ? undefined : (waiting ?? undefined);
    (control ?? waiting)?.focus({ preventScroll: true });
    // The user may now type there, and must not be called back.
    if (!control && waiting && !waiting.matches(LAST_TURN))
      this.#place = this.#waitingAt = undefined;
  }

  /** Call it after the chat has scrolled to the latest turn. */
  follow(): void {
    const [now, turn] = [focused(), this.root.querySelector<HTMLElement>(LAST_TURN)];
    if (now && turn && this.#isScrolledAway(now)) {
      this.note();
      this.#waitingAt = turn;
      turn.focus({ preventScroll: true });
    }
    this.mend();
  }

  #isScrolledAway(element: HTMLElement): boolean {
    const log = this.root.querySelector(".log");
    if (!log || !ancestorsOf(element).includes(log)) return false;
    const [view, { top, bottom }] = [log.getBoundingClientRect(), element.getBoundingClientRect()];
    return bottom <= view.top || top >= view.bottom;
  }

  /** A surface that a turn has changed is drawn anew, under that turn. */
  #likeOf({ element, surfaceId }: Place): HTMLElement | undefined {
    if (surfaceId === undefined || element.isConnected) return undefined;
    const surface = this.root.querySelector(`[data-surface="${CSS.escape(surfaceId)}"]`);
    const controls = [
      ...measureControls(surface ? [surface] : []).controls.keys(),
    ] as HTMLElement[];
    const alike = controls.filter((other) => nameOf(other) === nameOf(element) && isUsable(other));
    return alike.length === 1 ? alike[0] : undefined;
  }
}

const LAST_TURN = ".turn:last-of-type";

function focused(): HTMLElement | undefined {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element instanceof HTMLElement && element !== document.body ? element : undefined;
}

function ancestorsOf(start: Node): Node[] {
  const path = [];
  for (let node: Node | null = start; node;) {
    path.push(node);
    node = node instanceof ShadowRoot ? node.host : node.parentNode;
  }
  return path;
}

function isUsable(element: HTMLElement): boolean {
  const isInert = ancestorsOf(element).some((node) => node instanceof HTMLElement && node.inert);
  const isShown =
    element.getClientRects().length > 0 && getComputedStyle(element).visibility === "visible";
  return isShown && !element.matches(":disabled") && !isInert;
}

function nameOf(element: HTMLElement): string {
  return JSON.stringify([element.localName, element.ariaLabel, element.textContent]);
}
