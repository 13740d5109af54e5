import { deliveryOfManifest } from "../../ledger/ids.ts";
import { folderOf } from "../../manifest/paths.ts";
import type { ListPage } from "../../storage/object-store.ts";
import type { Gate } from "../gate.ts";
import { NO_SOURCE, roleOf } from "../role.ts";
import type { HeldDelivery } from "./held-delivery.ts";

/** The manifests in this folder, and above it, that the gate has not got to: its own backlog, which may list these. */
export async function unreadManifests({ gate, folder, source }: HeldDelivery): Promise<string[]> {
  const unread: string[] = [];
  if (source === NO_SOURCE) return unread;
  for (let prefix = folder; prefix.length >= source.prefix.length; prefix = folderOf(prefix.slice(0, -1))) {
    for await (const manifests of listed(gate, prefix, "manifest")) {
      const items = await gate.ledger.keys.getMany(manifests.map(({ key }) => key));
      const deliveries = await gate.ledger.deliveries.getMany(manifests.map(({ key }) => deliveryOfManifest(key)));
      const isJoined = (version: string | null, index: number) => {
        const [item, progress] = [items[index], deliveries[index]?.progress];
        if (item?.current?.version !== version || !progress) return false;
        return progress.seenGeneration >= item.generation && progress.phase.name !== "joining";
      };
      unread.push(...manifests.filter(({ version }, index) => !isJoined(version, index)).map(({ key }) => key));
    }
  }
  return unread;
}

/** The manifests, or the other files, that a folder of the landing bucket holds, a page at a time. */
export async function* listed(
  gate: Gate,
  prefix: string,
  kind: "manifest" | "file",
): AsyncIterable<ListPage["objects"]> {
  let after: string | undefined;
  do {
    const page = await gate.store.list({ bucket: gate.buckets.landing, prefix, shallow: true, after });
    yield page.objects.filter(({ key, version }) => version !== null && roleOf(gate, key).kind === kind);
    after = page.next;
  } while (after !== undefined);
}
