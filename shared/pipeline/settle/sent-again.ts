import { wantedOf } from "../../ledger/items/key-item.ts";
import { readPage } from "../pages.ts";
import type { HeldDelivery } from "./held-delivery.ts";
import { Copy } from "./release.ts";

/**
 * Whether a manifest with these bytes has just been released, and the verified bucket still shows that release.
 * Then a producer has only retried its upload, and a second event would make consumers load the data twice.
 */
export async function isSentAgain({ gate, progress }: HeldDelivery, sha256: string | undefined): Promise<boolean> {
  const { manifest, lastReleased } = progress;
  if (!lastReleased || manifest?.version !== lastReleased.manifestVersion || manifest.sha256 !== sha256) return false;
  for (let page = 0; page < lastReleased.copies.pages; page++) {
    const copies = await readPage(gate, lastReleased.copies, Copy, page);
    const items = await gate.ledger.keys.getMany(copies.map(({ file }) => file.key));
    const isShown = items.every(
      (item, index) => item && wantedOf(item)?.content === copies[index]?.file.digests.sha256,
    );
    if (!isShown) return false;
  }
  return true;
}
