export { type PageOptions, SurfacedClient, type UploadOptions } from "./client.js";
export type { CommandOptions, MessageOptions, ReplaceOptions } from "./commands.js";
export { connectAccount } from "./connect.js";
export { DialogList, type DialogListState } from "./dialog-list.js";
export { SurfacedError } from "./error.js";
export { FileLinks } from "./file-links.js";
export type { TurnVersion } from "./history.js";
export {
  type Label,
  type LabelName,
  type Labels,
  Localization,
  type LocalizationOptions,
} from "./labels/index.js";
export {
  type DialogState,
  LiveDialog,
  type LiveDialogOptions,
  type Renderer,
} from "./live-dialog.js";
export type { PendingCommand, WithdrawnCommand } from "./pending.js";
export type { StreamOptions } from "./stream.js";
export { guardTaps } from "./tap-guard.js";
export { type ClientOptions, newIdempotencyKey, type RequestOptions } from "./transport.js";
export { isFinished, type Turn } from "./turn.js";
export type * from "./types.js";
export { canRetry, writesOf } from "./writes.js";
