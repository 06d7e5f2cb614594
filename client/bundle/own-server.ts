// A chat talks to the server that the script came from, also behind a path prefix.

import { defaults } from "../src/chat/defaults.js";
import { SurfacedClient } from "../src/client.js";

defaults.client = new SurfacedClient({
  baseUrl: import.meta.url.slice(0, import.meta.url.lastIndexOf("/surfaced/assets/")),
});
