import { Buffer } from "node:buffer";
import { z } from "zod";
import { inParallel } from "../async/in-parallel.ts";
import { sha256Hex } from "../digest/fingerprint.ts";
import type { PagedList } from "../ledger/items/paged-list.ts";
import { ConditionFailedError } from "../storage/object-store.ts";
import { type Gate, randomToken } from "./gate.ts";

const Page = z.object({ format: z.literal(1), entries: z.array(z.unknown()) });

const pageName = (gate: Gate, list: PagedList, page: number) => ({
  bucket: gate.buckets.work,
  key: `lists/${list.name}/${page}.json`,
});

export function emptyList(gate: Gate, delivery: string, kind: string): PagedList {
  return { name: `${delivery}/${kind}-${randomToken(gate)}`, pages: 0, count: 0, digest: "" };
}

/** The first write of a page stands. A repeated step gets that one back, and must go on from it. */
export async function appendPage<Entry>(
  gate: Gate,
  list: PagedList,
  schema: z.ZodType<Entry>,
  entries: readonly Entry[],
): Promise<{ list: PagedList; entries: readonly Entry[] }> {
  const extended = (body: Uint8Array, stored: readonly Entry[]) => ({
    entries: stored,
    list: {
      name: list.name,
      pages: list.pages + 1,
      count: list.count + stored.length,
      digest: sha256Hex(list.digest + sha256Hex(body)),
    },
  });
  const body = Buffer.from(JSON.stringify({ format: 1, entries }));
  try {
    const options = { condition: { absent: true }, contentType: "application/json" } as const;
    await gate.store.put(pageName(gate, list, list.pages), body, options);
    return extended(body, entries);
  } catch (error) {
    if (!(error instanceof ConditionFailedError)) throw error;
    const first = await pageBody(gate, list, list.pages);
    return extended(first, parsePage(first, schema));
  }
}

export async function writeList<Entry>(
  gate: Gate,
  empty: PagedList,
  schema: z.ZodType<Entry>,
  entries: readonly Entry[],
): Promise<PagedList> {
  let list = empty;
  for (let start = 0; start < entries.length; start += gate.tuning.pageSize) {
    ({ list } = await appendPage(gate, list, schema, entries.slice(start, start + gate.tuning.pageSize)));
  }
  return list;
}

export async function readPage<Entry>(gate: Gate, list: PagedList, schema: z.ZodType<Entry>, page: number) {
  return parsePage(await pageBody(gate, list, page), schema);
}

/** Keeps only what `pick` takes from each entry, so that a long list need not be in memory whole. */
export async function readList<Entry, Picked>(
  gate: Gate,
  list: PagedList,
  schema: z.ZodType<Entry>,
  pick: (entry: Entry) => Picked[],
): Promise<Picked[]> {
  const pages = Array.from({ length: list.pages }, (_, page) => page);
  const picked = await inParallel(pages, gate.tuning.concurrency, async (page) => {
    return (await readPage(gate, list, schema, page)).flatMap(pick);
  });
  return picked.flat();
}

async function pageBody(gate: Gate, list: PagedList, page: number): Promise<Uint8Array> {
  const name = pageName(gate, list, page);
  const body = await gate.store.get(name);
  if (!body) throw new Error(`${name.key} is gone from the work bucket. Restore its last version.`);
  return body;
}

function parsePage<Entry>(body: Uint8Array, schema: z.ZodType<Entry>): Entry[] {
  return Page.parse(JSON.parse(new TextDecoder().decode(body))).entries.map((entry) => schema.parse(entry));
}
