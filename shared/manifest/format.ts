import type { Contract } from "../contract/contract.ts";
import type { Claim, Metadata } from "./claim.ts";

/** What one part of a manifest says. A claim's path is still as the producer wrote it. Causes are clauses. */
export type Entry =
  | { readonly kind: "claim"; readonly line: number; readonly claim: Claim }
  | { readonly kind: "problem"; readonly line: number; readonly cause: string }
  | { readonly kind: "remark"; readonly line: number; readonly cause: string; readonly nextStep: string }
  | { readonly kind: "unchecked"; readonly line: number; readonly cause: string; readonly nextStep?: string };

export interface Listing {
  readonly metadata: Metadata;
  /** Lazy, so that reading stops at a limit. */
  readonly entries: Iterable<Entry>;
}

/** A format knows its own grammar. Limits, decoding, paths and repeats are handled once for all of them. */
export interface ManifestFormat {
  readonly name: string;
  recognises(fileName: string): boolean;
  /** The text can only be of this format, whatever its name says. */
  resembles?(text: string, contract: Contract): boolean;
  /** Throws `MalformedError` when the text as a whole cannot be read. */
  read(text: string, fileName: string, contract: Contract): Listing;
}
