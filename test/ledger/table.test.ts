import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { dynamoTable } from "../../shared/ledger/dynamo-table.ts";
import { tableContract } from "./table-contract.ts";
import { startDynalite } from "./table-dynalite.ts";

let dynamo;
beforeAll(async () => {
  dynamo = await startDynalite();
}, 60_000);
afterAll(() => dynamo.stop());

tableContract("dynalite", () => dynamoTable(dynamo.connect(), dynamo.tableName));

function tableThrough(middleware) {
  const client = dynamo.connect();
  client.middlewareStack.add(middleware, { step: "initialize" });
  return dynamoTable(client, dynamo.tableName);
}

describe("the DynamoDB table", { timeout: 60_000 }, () => {
  it("asks for consistent reads everywhere but on an index, which refuses them", async () => {
    const consistent = [];
    const table = tableThrough((next) => (call) => {
      consistent.push((call.input.RequestItems?.ledger ?? call.input).ConsistentRead);
      return next(call);
    });
    const query = { pk: "p", from: "a", to: "z", limit: 1 };
    await table.get({ pk: "p", sk: "s" });
    await table.getMany([{ pk: "p", sk: "s" }]);
    await table.query(query);
    await table.queryIndex("due", query);
    expect(consistent).toEqual([true, true, true, false]);
  });

  it("asks again for keys that a throttled batch left unread", async () => {
    const table = tableThrough((next) => async (call) => {
      if (!call.input.RequestItems) return next(call);
      const [first, ...rest] = call.input.RequestItems.ledger.Keys;
      const result = await next({ ...call, input: { RequestItems: { ledger: { Keys: [first] } } } });
      result.output.UnprocessedKeys = { ledger: { Keys: rest } };
      return result;
    });
    const items = [..."abcdefghijkl"].map((sk) => ({ pk: "throttled", sk, stamp: 1, body: "{}", indexed: {} }));
    for (const item of items) await table.put(item);
    expect(await table.getMany(items)).toEqual(items);
  });

  it("throws rather than call a key absent that was never read", async () => {
    const table = tableThrough(() => async (call) => ({ output: { UnprocessedKeys: call.input.RequestItems } }));
    await expect(table.getMany([{ pk: "p", sk: "s" }])).rejects.toThrow(/left 1 keys of ledger unread/);
  });

  it("does not take another fault for a failed condition", async () => {
    const table = dynamoTable(dynamo.connect(), "no-such-table");
    await expect(table.put({ pk: "p", sk: "s", stamp: 1, body: "{}", indexed: {} })).rejects.toThrow(/not found/);
  });
});
