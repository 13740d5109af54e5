export interface FetchRequest {
  readonly url: string;
  /** The contract's origins. The URL, and each redirect, must lie under one of them. */
  readonly origins: readonly string[];
  /** For the whole answer, body included. */
  readonly timeoutMs: number;
}

/** The origin did not give the file. The message is safe to store and show: it holds no query string or secret. */
export class OriginError extends Error {
  override readonly name = "OriginError";
  readonly retryable: boolean;
  /** From `Retry-After`. */
  readonly retryAfterMs: number | undefined;

  constructor(message: string, { retryable, retryAfterMs }: { retryable: boolean; retryAfterMs?: number }) {
    super(message);
    this.retryable = retryable;
    this.retryAfterMs = retryAfterMs;
  }
}

export interface Origins {
  /**
   * One request, plus its redirects, made when iteration begins. Gives the whole body or throws `OriginError`.
   * Ending the iteration early closes the connection.
   */
  fetch(request: FetchRequest): AsyncIterable<Uint8Array>;
}
