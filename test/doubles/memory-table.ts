import { INDEXES, type IndexName, type Item, type ItemKey, type Query, type Table } from "../../shared/ledger/table.ts";

function select<Row>(rows: Row[], sortKeyOf: (row: Row) => string, { from, to, descending, limit }: Query) {
  const sorted = rows
    .filter((row) => sortKeyOf(row) >= from && sortKeyOf(row) <= to)
    .sort((a, b) => (sortKeyOf(a) < sortKeyOf(b) ? -1 : 1));
  return (descending ? sorted.reverse() : sorted).slice(0, limit);
}

const placesOf = (item?: Item) => Object.entries(item?.indexed ?? {}).filter(([, place]) => place);

/** A table in memory. It passes the same contract suite as the DynamoDB adapter. */
export class MemoryTable implements Table {
  readonly #partitions = new Map<string, Map<string, Item>>();
  /** The items in any index, by partition of that index. */
  readonly #indexed = new Map<string, Set<Item>>();
  /** Takes each write to the indexes. Left as it is, it does so at once. */
  propagate = (_item: Item, toIndexes: () => void) => toIndexes();
  readonly #inIndexes = new Map<string, Item>();

  items() {
    return [...this.#partitions.values()].flatMap((partition) => [...partition.values()]);
  }

  async get({ pk, sk }: ItemKey) {
    return this.#partitions.get(pk)?.get(sk);
  }

  async getMany(keys: readonly ItemKey[]) {
    return keys.map(({ pk, sk }) => this.#partitions.get(pk)?.get(sk));
  }

  async put(item: Item) {
    const partition = this.#partitions.get(item.pk) ?? new Map();
    if ((partition.get(item.sk)?.stamp ?? 0) !== item.stamp - 1) return false;
    this.#partitions.set(item.pk, partition.set(item.sk, item));
    this.propagate(item, () => this.#index(item));
    return true;
  }

  async query(query: Query) {
    return select([...(this.#partitions.get(query.pk)?.values() ?? [])], ({ sk }) => sk, query);
  }

  async queryIndex(index: IndexName, query: Query) {
    const entries = [...(this.#indexed.get(`${index} ${query.pk}`) ?? [])].map(({ pk, sk, body, indexed }) => ({
      key: { pk, sk },
      position: indexed[index]?.sk ?? "",
      ...(INDEXES[index].projection === "all" && { body }),
    }));
    return select(entries, ({ position }) => position, query);
  }

  #index(item: Item) {
    const id = `${item.pk} ${item.sk}`;
    const before = this.#inIndexes.get(id);
    if (before && before.stamp > item.stamp) return;
    this.#inIndexes.set(id, item);
    for (const [index, { pk }] of placesOf(before)) this.#indexed.get(`${index} ${pk}`)?.delete(before);
    for (const [index, { pk }] of placesOf(item)) {
      this.#indexed.set(`${index} ${pk}`, (this.#indexed.get(`${index} ${pk}`) ?? new Set()).add(item));
    }
  }
}
