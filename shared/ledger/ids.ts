import { sha256Hex } from "../digest/fingerprint.ts";

const DELIVERY_ID_LENGTH = 20;
const REVISION_ID = new RegExp(`^([0-9a-f]{${DELIVERY_ID_LENGTH}})-([1-9][0-9]{0,8})$`);

/** The delivery that a manifest's landing key names. */
export function deliveryOfManifest(manifestKey: string): string {
  return sha256Hex(`manifest:${manifestKey}`).slice(0, DELIVERY_ID_LENGTH);
}

/** The delivery that a folder's unlisted files form. */
export function deliveryOfFolder(folder: string): string {
  return sha256Hex(`folder:${folder}`).slice(0, DELIVERY_ID_LENGTH);
}

/** The `id` that users see. */
export function revisionId(delivery: string, revision: number): string {
  return `${delivery}-${revision}`;
}

export function parseRevisionId(id: string): { delivery: string; revision: number } | undefined {
  const [, delivery, revision] = REVISION_ID.exec(id) ?? [];
  return delivery && revision ? { delivery, revision: Number(revision) } : undefined;
}

export function deliveryOfRevision(id: string): string {
  return id.slice(0, DELIVERY_ID_LENGTH);
}
