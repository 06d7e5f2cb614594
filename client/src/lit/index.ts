export { SurfacedActivity } from "./activity.js";
export { SurfacedChat } from "./chat.js";
export { type ComponentCatalog, extendBasicCatalog, LitRenderer } from "./renderer.js";
export { SurfacedSurface } from "./surface.js";
