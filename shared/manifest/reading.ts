import { z } from "zod";
import type { Contract } from "../contract/contract.ts";
import type { Finding } from "../rules/finding.ts";
import type { Claim, Metadata } from "./claim.ts";
import type { Document } from "./document.ts";
import type { Fields } from "./fields.ts";
import type { ManifestSchemas } from "./schemas.ts";

export interface ManifestFile {
  /** Relative to the source's prefix. */
  readonly path: string;
  readonly size: number;
  read(): AsyncIterable<Uint8Array>;
}

export interface DescribedObject {
  /** Relative to the source's prefix. */
  readonly path: string;
  readonly size: number;
  /** User metadata, under lower-case names. */
  readonly metadata: Record<string, string>;
  /** Each algorithm and value as S3 spells it. */
  readonly checksums: { readonly algorithm: string; readonly value: string; readonly composite: boolean }[];
}

export interface ManifestContext {
  readonly contract: Contract;
  /** The folder that paths start at, with its closing slash; by default the contract's prefix. */
  readonly root?: string;
  /** Those that are there. Only a format of several files asks. */
  controlFiles(): Promise<ManifestFile[]>;
  /** The files of a marker's batch or, with no marker, the one object. Only a source with no manifests asks. */
  objects(): AsyncIterable<DescribedObject>;
}

/** Every file under `prefix` must be listed, and the totals must hold. */
export const Payload = z.object({ prefix: z.string(), bytes: z.number().optional(), files: z.number().optional() });
export type Payload = z.infer<typeof Payload>;

export interface Manifest {
  readonly format: string;
  /** One for each path; none if the manifest is invalid. */
  readonly claims: Claim[];
  /** An error here fails the delivery, whether or not there are claims. */
  readonly findings: Finding[];
  /** What it says of all its files. */
  readonly metadata: Metadata;
  /** Its only errors are that a control file has not come. */
  readonly incomplete?: true;
  /** It only has a manifest's name, as a detached signature may. It has no claims or findings, and is no delivery. */
  readonly ignorable?: true;
  readonly payload?: Payload;
  readonly schemas?: ManifestSchemas;
}

export type Reading = Omit<Manifest, "format">;

/** A file that has been read whole. */
export interface LoadedFile {
  readonly path: string;
  readonly content: Buffer;
}

/** A format that is written in JSON or YAML. */
export interface DocumentFormat {
  readonly name: string;
  recognises(fileName: string): boolean;
  /** The document has the fields that mark this format. */
  resembles(top: Fields): boolean;
  /** Throws `MalformedError` when the manifest as a whole cannot be read. */
  read(document: Document, file: LoadedFile, context: ManifestContext): Reading | Promise<Reading>;
}
