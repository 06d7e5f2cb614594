import type { SurfacedClient } from "./client.js";
import { SurfacedError } from "./error.js";
import type { AccountToConnect } from "./types.js";

/** The page to which the provider sends the user back speaks on it. */
const CHANNEL = "surfaced-connect";

/**
 * Connects an account in a window of its own, so call it from a click. Resolves to false if the
 * user declines, or `signal` fires. A window that is only closed cannot be told from one that the
 * provider has cut off from this page, so then it goes on waiting.
 */
export async function connectAccount(
  client: SurfacedClient,
  { account, url }: AccountToConnect,
  signal?: AbortSignal,
): Promise<boolean> {
  const popup = open("", "_blank", "popup,width=520,height=720");
  if (!popup) throw new SurfacedError("window_blocked", "The browser opened no window.", 400);
  const channel = new BroadcastChannel(CHANNEL);
  const listening = new AbortController();
  try {
    const attempt = await client.beginConnection(account);
    const { origin } = new URL(url);
    const code = await new Promise<string | null>((resolve) => {
      const hear = (message: MessageEvent): void => {
        if (message.origin === origin && message.data?.state === attempt.state)
          resolve(message.data.code);
      };
      const options = { signal: listening.signal };
      channel.addEventListener("message", hear, options);
      addEventListener("message", hear, options);
      signal?.addEventListener("abort", () => resolve(null), options);
      if (signal?.aborted) resolve(null);
      popup.location.href = attempt.url;
    });
    // oxlint-disable-next-line unicorn/require-post-message-target-origin -- a channel takes none
    channel.postMessage({ taken: attempt.state });
    popup.close();
    if (code) await client.finishConnection(account, attempt.state, code);
    return Boolean(code);
  } finally {
    listening.abort();
    channel.close();
    popup.close();
  }
}
