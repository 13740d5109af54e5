import type { ManifestFormat } from "../format.ts";
import { checksumList } from "./checksum-list.ts";
import { sidecar } from "./sidecar.ts";

/** The first that resembles the text reads it; else the first that recognises its name; else `checksumList`. */
export const TEXT_FORMATS: readonly ManifestFormat[] = [sidecar, checksumList];
