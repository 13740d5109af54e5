import { randomUUID } from "node:crypto";
import { beforeAll, beforeEach, describe, expect, it } from "vitest";
import type { Table } from "../../shared/ledger/table.ts";

/** What every `Table` must do. `open` is called once; each test keeps to a partition of its own. */
export function tableContract(name: string, open: () => Table | Promise<Table>) {
  describe(`${name} as a table`, { timeout: 60_000 }, () => {
    let table: Table;
    let pk: string;
    beforeAll(async () => {
      table = await open();
    });
    beforeEach(() => {
      pk = randomUUID();
    });

    const item = (sk, rest = {}) => ({ pk, sk, stamp: 1, body: JSON.stringify({ sk }), indexed: {}, ...rest });
    const putAll = (items) => Promise.all(items.map((each) => table.put(each)));
    const range = (rest = {}) => ({ pk, from: "", to: "~", limit: 100, ...rest });
    const sortKeys = async (rest) => (await table.query(range(rest))).map(({ sk }) => sk);

    it("has nothing at a key that was never written", async () => {
      expect(await table.get({ pk, sk: "a" })).toBeUndefined();
    });

    it("gives back what was written, byte for byte", async () => {
      const written = item("a", {
        body: '{"b": 1.0,  "a": "é 🧪 \\u0000"}',
        indexed: { due: { pk, sk: "1" }, byState: { pk, sk: "2" } },
      });
      expect(await table.put(written)).toBe(true);
      expect(await table.get({ pk, sk: "a" })).toEqual(written);
    });

    it("writes only the stamp that follows the stored one", async () => {
      const accepted = [];
      for (const [attempt, stamp] of [2, 1, 1, 3, 2, 2].entries()) {
        accepted.push(await table.put(item("a", { stamp, body: String(attempt) })));
      }
      expect(accepted).toEqual([false, true, false, false, true, false]);
      expect(await table.get({ pk, sk: "a" })).toMatchObject({ stamp: 2, body: "4" });
    });

    it("lets one of several rival writers win", async () => {
      const won = await putAll(Array.from({ length: 8 }, (_, writer) => item("a", { body: String(writer) })));
      expect(won.filter(Boolean)).toHaveLength(1);
      expect((await table.get({ pk, sk: "a" }))?.body).toBe(String(won.indexOf(true)));
    });

    it("answers many keys in order, with gaps and repeats", async () => {
      const stored = new Map(["0", "99", "100", "229"].map((sk) => [sk, item(sk)]));
      await putAll([...stored.values()]);
      const asked = ["229", ...Array.from({ length: 230 }, (_, n) => String(n)), "0"];
      expect(await table.getMany(asked.map((sk) => ({ pk, sk })))).toEqual(asked.map((sk) => stored.get(sk)));
      expect(await table.getMany([])).toEqual([]);
    });

    it("queries one partition between inclusive bounds, either way, up to a limit", async () => {
      await putAll([..."dbeac"].map((sk) => item(sk)).concat(item("c", { pk: `${pk}-other` })));
      expect(await sortKeys({ from: "b", to: "d" })).toEqual(["b", "c", "d"]);
      expect(await sortKeys({ from: "b", to: "d", descending: true, limit: 2 })).toEqual(["d", "c"]);
      expect(await sortKeys({ to: "b" })).toEqual(["a", "b"]);
      expect(await sortKeys({ from: "c", to: "c" })).toEqual(["c"]);
    });

    it("finds nothing in an empty range", async () => {
      await table.put(item("b"));
      expect(await sortKeys({ from: "c", to: "a" })).toEqual([]);
      expect(await sortKeys({ to: "" })).toEqual([]);
      expect(await sortKeys({ limit: 0 })).toEqual([]);
    });

    it("gives whole answers that are larger than one page", async () => {
      const body = JSON.stringify("x".repeat(300_000));
      const items = [..."abcdefgh"].map((sk) => item(sk, { body, indexed: { byTime: { pk, sk } } }));
      await putAll(items);
      expect(await sortKeys({ limit: 7 })).toEqual([..."abcdefg"]);
      expect((await table.queryIndex("byTime", range())).map(({ position }) => position)).toEqual([..."abcdefgh"]);
      expect((await table.getMany(items)).map((found) => found?.sk)).toEqual([..."abcdefgh"]);
    });

    it("orders an index by position, with bodies only where it projects them", async () => {
      const at = (sk) => ({ indexed: { due: { pk, sk }, bySource: { pk, sk } } });
      await putAll([item("a", at("2")), item("b", at("1")), item("c")]);
      expect(await table.queryIndex("due", range())).toEqual([
        { key: { pk, sk: "b" }, position: "1" },
        { key: { pk, sk: "a" }, position: "2" },
      ]);
      expect(await table.queryIndex("bySource", range({ descending: true, limit: 1 }))).toEqual([
        { key: { pk, sk: "a" }, position: "2", body: '{"sk":"a"}' },
      ]);
    });

    it("moves an item in an index, and takes it out, as it is rewritten", async () => {
      const positions = async () => (await table.queryIndex("due", range())).map(({ position }) => position);
      await table.put(item("a", { indexed: { due: { pk, sk: "1" } } }));
      await table.put(item("a", { stamp: 2, indexed: { due: { pk, sk: "5" } } }));
      expect(await positions()).toEqual(["5"]);
      await table.put(item("a", { stamp: 3, indexed: { due: undefined } }));
      expect(await positions()).toEqual([]);
    });
  });
}
