import { deliveryOfManifest } from "../../ledger/ids.ts";
import { folderOf } from "../../manifest/paths.ts";
import type { Gate } from "../gate.ts";
import { NO_SOURCE, roleOf } from "../role.ts";
import type { HeldDelivery } from "./held-delivery.ts";

export interface Listed {
  readonly key: string;
  readonly version: string;
}

/** The manifests in this folder, and above it, that the gate has not got to: its own backlog, which may list these. */
export async function unreadManifests({ gate, folder, source }: HeldDelivery): Promise<string[]> {
  const unread: string[] = [];
  if (source === NO_SOURCE) return unread;
  for (let prefix = folder; prefix.length >= source.prefix.length; prefix = folderOf(prefix.slice(0, -1))) {
    for await (const manifests of listed(gate, prefix, "manifest")) {
      const items = await gate.ledger.keys.getMany(manifests.map(({ key }) => key));
      const deliveries = await gate.ledger.deliveries.getMany(manifests.map(({ key }) => deliveryOfManifest(key)));
      const isJoined = (version: string, index: number) => {
        const [item, progress] = [items[index], deliveries[index]?.progress];
        if (item?.current?.version !== version || !progress) return false;
        // Until a manifest of several files is judged, another of its files may list more.
        const growing =
          progress.revision.pending && progress.manifest?.parts !== undefined && progress.manifest.standing === "new";
        return progress.seenGeneration >= item.generation && progress.phase.name !== "joining" && !growing;
      };
      unread.push(...manifests.filter(({ version }, index) => !isJoined(version, index)).map(({ key }) => key));
    }
  }
  return unread;
}

/** The manifests, or the other files, that a folder of the landing bucket holds, a page at a time. */
export async function* listed(gate: Gate, prefix: string, kind: "manifest" | "file"): AsyncIterable<Listed[]> {
  for await (const page of pagesOf(gate, { prefix, shallow: true })) {
    yield page.filter(({ key }) => roleOf(gate, key).kind === kind);
  }
}

/** Everything in a folder and below it that is the source's own, and not ignored. */
export async function* listedBelow({ gate, source }: HeldDelivery, prefix: string): AsyncIterable<Listed[]> {
  for await (const page of pagesOf(gate, { prefix })) {
    yield page.filter(({ key }) => {
      const role = roleOf(gate, key);
      return role.kind !== "ignored" && role.source.name === source.name;
    });
  }
}

async function* pagesOf(gate: Gate, where: { prefix: string; shallow?: boolean }): AsyncIterable<Listed[]> {
  let after: string | undefined;
  do {
    const page = await gate.store.list({ bucket: gate.buckets.landing, ...where, after });
    yield page.objects.flatMap(({ key, version }) => (version === null ? [] : { key, version }));
    after = page.next;
  } while (after !== undefined);
}
