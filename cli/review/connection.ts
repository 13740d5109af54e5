/** Where a gate's review API is, and how to prove who is asking. */
export interface Connection {
  /** The URL that `/api/…` is appended to. */
  readonly baseUrl: string;
  /** The same, for what only an admin may do. */
  readonly adminUrl: string;
  /** A request with a body is a POST. */
  headersFor(url: URL, body?: string): Promise<Record<string, string>>;
  /** What to tell the user when nothing answers. */
  readonly whenUnreachable: string;
  /** What to tell the user when the answer is 401 or 403. */
  whenRefused(url: URL): string;
}
