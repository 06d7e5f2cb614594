export { SurfaceRenderer } from "../chat/renderer.js";
export {
  basicCatalog,
  defineComponent,
  extendRichCatalog,
  type ReactComponentApi,
  type RenderProps,
  richCatalog,
} from "./catalog.js";
export { SurfacedChat, type SurfacedChatHandle, type SurfacedChatProps } from "./chat.js";
export { LocalizationContext, useLocalization } from "./localization.js";
export { SurfacedSurface, type SurfacedSurfaceProps } from "./surface.js";
export { useDialog } from "./use-dialog.js";
