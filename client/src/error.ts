import type { Problem, Step } from "./types.js";

export interface ErrorDetails {
  requestId?: string;
  retryAfterMs?: number;
  /** With a 401: where a browser signs in. */
  loginUrl?: string;
  /** With `writes_made`: what the turns that would be replaced have changed, oldest first. */
  writes?: Step[];
  cause?: unknown;
}

/** A refusal by the server, or a server that could not be reached. */
export class SurfacedError extends Error {
  override readonly name = "SurfacedError";
  /** An earlier attempt at the request got no answer. */
  followsDoubt = false;

  constructor(
    /** The server's stable code, such as `dialog_busy`; `unreachable` if no answer came. */
    readonly code: string,
    message: string,
    /** The HTTP status; 0 if no answer came. */
    readonly status: number,
    readonly details: ErrorDetails = {},
  ) {
    super(message, { cause: details.cause });
  }

  /** Whether the request may have taken effect, so that only a repeat with its key is safe. */
  get inDoubt(): boolean {
    return this.status === 0 || this.status >= 500 || this.followsDoubt;
  }

  /** Whether the request was refused unread, which says nothing of an earlier attempt at it. */
  get isTurnedAway(): boolean {
    return this.status === 401 || this.status === 429;
  }

  static unreachable(cause: unknown): SurfacedError {
    return new SurfacedError("unreachable", "The server cannot be reached.", 0, { cause });
  }

  static async of(response: Response): Promise<SurfacedError> {
    // A proxy's error page is no problem document.
    const problem: Partial<Problem> | null = await response.json().catch(() => null);
    const seconds = Number(response.headers.get("retry-after"));
    return new SurfacedError(
      problem?.code ?? "http_error",
      problem?.detail ?? `The server answered ${response.status}.`,
      response.status,
      {
        requestId: problem?.request_id,
        retryAfterMs: seconds > 0 ? seconds * 1000 : undefined,
        writes: problem?.writes ?? undefined,
        loginUrl: problem?.login_url ?? undefined,
      },
    );
  }
}
