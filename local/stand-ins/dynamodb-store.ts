// dynalite writes an item and its index entries one after another, so a kill between them leaves an index wrong for
// good: a timer lost, or a delivery listed in two states. The items are the truth, and the indexes are made anew
// from them. This is done in dynalite's own LevelDB store, while it is not running.
import { ClassicLevel } from "classic-level";
import dynaliteStore from "dynalite/db/index.js";
import { fingerprint } from "../../shared/digest/fingerprint.ts";
import type { Table, Wiring } from "../wiring.ts";

type Store = ClassicLevel<string, unknown>;

/** There only while the gate is stopped, and then it names the indexes that are known to be right. */
const CLOSED_CLEANLY = "smartrun~closed-cleanly";

const under = (prefix: string) => ({ gte: prefix, lt: `${prefix}\xff` });

/** Keeps the items but not the tables' definitions, so that each start can create the tables as the stack has them. */
export function prepareStore(directory: string, tables: Wiring["tables"]): Promise<void> {
  return withStore(directory, async (store) => {
    const areIndexesRight = (await store.get(CLOSED_CLEANLY)) === fingerprint(tables);
    await store.del(CLOSED_CLEANLY);
    await store.clear(under("table~"));
    if (areIndexesRight) return;
    await store.clear(under("index-"));
    for (const [name, table] of Object.entries(tables)) await indexItems(store, name, table);
  });
}

export function markClosedCleanly(directory: string, tables: Wiring["tables"]): Promise<void> {
  return withStore(directory, (store) => store.put(CLOSED_CLEANLY, fingerprint(tables)));
}

async function indexItems(store: Store, name: string, table: Table): Promise<void> {
  for await (const item of store.values(under(`item-${name}~`))) {
    const { puts } = dynaliteStore.getIndexActions(table.GlobalSecondaryIndexes, null, item, table);
    await store.batch(
      puts.map(({ index, key, item: value }) => ({ type: "put", key: `index-global~${name}~${index}~${key}`, value })),
    );
  }
}

async function withStore(directory: string, use: (store: Store) => Promise<void>): Promise<void> {
  const store: Store = new ClassicLevel(directory, { valueEncoding: "json" });
  try {
    await store.open();
    await use(store);
  } finally {
    await store.close();
  }
}
