// What a chat does about the user's accounts: connecting one, and signing in again.

import type { SurfacedClient } from "../client.js";
import { connectAccount } from "../connect.js";
import type { AccountToConnect } from "../types.js";

export class ChatAccounts {
  #connecting?: AbortController;
  #login?: { client: SurfacedClient; url?: string | null };

  constructor(
    private readonly client: () => SurfacedClient,
    /** Draws the chat again, with this refusal. */
    private readonly show: (change: { refusal?: unknown }) => void,
  ) {}

  /** The chat stays usable meanwhile, and another click starts afresh. */
  connect(account: AccountToConnect): void {
    this.#connecting?.abort();
    this.#connecting = new AbortController();
    this.show({ refusal: undefined });
    connectAccount(this.client(), account, this.#connecting.signal).catch((refusal: unknown) =>
      this.show({ refusal }),
    );
  }

  /** A link that leads back to this page. The server is asked when it is first needed. */
  get signInLink(): string | undefined {
    const client = this.client();
    if (this.#login?.client !== client) {
      const login: { client: SurfacedClient; url?: string | null } = { client };
      this.#login = login;
      const learn = (url: string | null): void => {
        login.url = url;
        this.show({});
      };
      client.loginUrl().then(learn, () => (this.#login = undefined));
    }
    if (!this.#login?.url) return undefined;
    const link = new URL(this.#login.url);
    // The server sends a browser back only to its own origin.
    if (link.origin === location.origin) link.searchParams.set("return_to", location.href);
    return link.href;
  }
}
