import { SurfacedClient } from "../client.js";

/** What a chat uses if it is given no client: the page's own origin, unless the bundle says otherwise. */
export const defaults = { client: new SurfacedClient() };
