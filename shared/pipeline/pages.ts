import { Buffer } from "node:buffer";
import { z } from "zod";
import { sha256Hex } from "../digest/fingerprint.ts";
import type { PagedList } from "../ledger/items/paged-list.ts";
import { ConditionFailedError } from "../storage/object-store.ts";
import { type Gate, randomToken, type Work } from "./gate.ts";

const Page = z.object({ format: z.literal(1), entries: z.array(z.unknown()) });

const pageName = (gate: Work, list: PagedList, page: number) => ({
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

/** Appends any number of entries. `pageLength` says how many of those that remain go on the next page. */
export async function appendAll<Entry>(
  gate: Gate,
  start: PagedList,
  schema: z.ZodType<Entry>,
  entries: readonly Entry[],
  pageLength: (next: readonly Entry[]) => number = ({ length }) => length,
): Promise<{ list: PagedList; entries: readonly Entry[] }> {
  let list = start;
  const stored: Entry[] = [];
  while (stored.length < entries.length) {
    const next = entries.slice(stored.length, stored.length + gate.tuning.pageSize);
    const page = await appendPage(gate, list, schema, next.slice(0, pageLength(next)));
    list = page.list;
    stored.push(...page.entries);
  }
  return { list, entries: stored };
}

export async function readPage<Entry>(gate: Work, list: PagedList, schema: z.ZodType<Entry>, page: number) {
  return parsePage(await pageBody(gate, list, page), schema);
}

/** One page at a time, so that a long list is never in memory whole. */
export async function* entriesOf<Entry>(gate: Work, list: PagedList, schema: z.ZodType<Entry>): AsyncIterable<Entry> {
  for (let page = 0; page < list.pages; page++) yield* await readPage(gate, list, schema, page);
}

async function pageBody(gate: Work, list: PagedList, page: number): Promise<Uint8Array> {
  const name = pageName(gate, list, page);
  const body = await gate.store.get(name);
  if (!body) throw new Error(`${name.key} is gone from the work bucket. Restore its last version.`);
  return body;
}

function parsePage<Entry>(body: Uint8Array, schema: z.ZodType<Entry>): Entry[] {
  return Page.parse(JSON.parse(new TextDecoder().decode(body))).entries.map((entry) => schema.parse(entry));
}
