export const MAX_DEPTH = 32;

export type DocumentPath = readonly PropertyKey[];

export interface Place {
  readonly line: number;
  readonly column?: number;
}

/** Parsed JSON or YAML that still knows where its parts stand. */
export interface Document {
  readonly value: unknown;
  /** The place of the key or item at `path`, or else of the nearest one around it. */
  placeOf(path: DocumentPath): Place;
}

/** The text as a whole cannot be read. The message is the cause, as a clause. */
export class MalformedError extends Error {
  override readonly name = "MalformedError";
  readonly place: Place | undefined;
  /** The control file that is at fault, where it is not the manifest's first file. */
  readonly file: string | undefined;

  constructor(cause: string, place?: Place, file?: string) {
    super(cause);
    this.place = place;
    this.file = file;
  }
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
