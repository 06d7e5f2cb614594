import { createContext, useContext } from "react";

import { Localization } from "../labels/index.js";

/** `<SurfacedChat>` provides it to every component inside. */
export const LocalizationContext = createContext<Localization | undefined>(undefined);

let usersOwn: Localization | undefined;

/** The localization around a component. Outside a chat, the user's own. */
export function useLocalization(): Localization {
  return useContext(LocalizationContext) ?? (usersOwn ??= new Localization());
}
