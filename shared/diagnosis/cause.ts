import type { Diagnosis } from "../rules/finding.ts";

/** A diagnosis, in words. */
export interface Cause {
  readonly diagnosis: Diagnosis;
  /** A sentence that follows the finding's own. It never quotes the file's content. */
  readonly explanation: string;
  readonly nextStep: string;
  /** It follows from how the file looks, and no digest bears it out. */
  readonly isByLooks?: true;
}

/** Tests one explanation against a file's bytes. Await each call before the next. */
export interface Probe {
  update(chunk: Uint8Array): void | Promise<void>;
  finish(): Cause | undefined | Promise<Cause | undefined>;
}
