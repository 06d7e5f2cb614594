import { ContextConsumer, createContext } from "@lit/context";
import type { ReactiveElement } from "lit";

import { Localization } from "../labels/index.js";

/** The chat provides it to every element inside. */
export const localizationContext = createContext<Localization>(Symbol.for("surfaced.localization"));

let usersOwn: Localization | undefined;

/** Gives an element the localization around it, and draws the element again when that changes. */
export class LocalizationConsumer {
  readonly #consumer: { value?: Localization };

  constructor(host: ReactiveElement) {
    this.#consumer = new ContextConsumer(host, { context: localizationContext, subscribe: true });
  }

  /** Outside a chat, the user's own. */
  get value(): Localization {
    return this.#consumer.value ?? (usersOwn ??= new Localization());
  }
}
