/** The table's key attributes are `pk` and `sk`; an index's are `<name>Pk` and `<name>Sk`. All are strings. */
export const INDEXES = {
  due: { projection: "keys" },
  byTime: { projection: "all" },
  bySource: { projection: "all" },
  byState: { projection: "all" },
} as const;
export type IndexName = keyof typeof INDEXES;

export interface ItemKey {
  readonly pk: string;
  readonly sk: string;
}

export interface Item extends ItemKey {
  /** Rises by one with each write. */
  readonly stamp: number;
  /** JSON text, so that what is read is what was written, byte for byte. */
  readonly body: string;
  /** Where the item stands in each sparse index. */
  readonly indexed: Partial<Record<IndexName, ItemKey>>;
}

export interface Query {
  readonly pk: string;
  /** Inclusive bounds on the sort key. */
  readonly from: string;
  readonly to: string;
  readonly descending?: boolean;
  /** The answer is shorter only when nothing more matches. */
  readonly limit: number;
}

export interface IndexEntry {
  readonly key: ItemKey;
  /** The sort key in the index. */
  readonly position: string;
  /** Absent where the index projects keys only. */
  readonly body?: string;
}

/** Single-item conditional writes are all that the ledger needs. Only `queryIndex` may answer with stale data. */
export interface Table {
  get(key: ItemKey): Promise<Item | undefined>;
  /** One answer for each key, in order. Any number of keys, repeats too. */
  getMany(keys: readonly ItemKey[]): Promise<(Item | undefined)[]>;
  /**
   * Writes only if the stored stamp is `item.stamp - 1`, or if there is no item and `item.stamp` is 1.
   * False means that the condition failed, possibly against the caller's own retried write.
   */
  put(item: Item): Promise<boolean>;
  query(query: Query): Promise<Item[]>;
  queryIndex(index: IndexName, query: Query): Promise<IndexEntry[]>;
}
