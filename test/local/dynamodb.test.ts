import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { ClassicLevel } from "classic-level";
import { expect, it } from "vitest";
import { connectionTo } from "../../local/connection.ts";
import { startDynamoDb } from "../../local/stand-ins/dynamodb.ts";
import { readWiring } from "../../local/wiring.ts";
import { dynamoTable } from "../../shared/ledger/dynamo-table.ts";
import { scratchFolder } from "./scratch-folder.ts";

const credentials = { accessKeyId: "local", secretAccessKey: "local" };
const timer = (stamp, time) => ({ pk: "a", sk: "a", stamp, body: "{}", indexed: { due: { pk: "0", sk: time } } });
const dueTimes = async (table) =>
  (await table.queryIndex("due", { pk: "0", from: "0", to: "9", limit: 10 })).map(({ position }) => position);

async function withTable(directory, use) {
  const service = await startDynamoDb({ directory, port: 0, credentials, tables: (await readWiring()).tables });
  const client = new DynamoDBClient(connectionTo(service.url, credentials));
  return use(dynamoTable(client, "ledger")).finally(service.close);
}

async function withStore(directory, use) {
  const store = new ClassicLevel(directory);
  return use(store).finally(() => store.close());
}

it("mends an index that a kill left ahead of its item", async () => {
  const directory = scratchFolder();
  await withTable(directory, (table) => table.put(timer(1, "1")));
  const [[key, item]] = await withStore(directory, (store) => store.iterator({ gt: "item-", lt: "item." }).all());
  await withTable(directory, (table) => table.put(timer(2, "2")));

  // The second write as a kill can leave it: in the index, but not in the item.
  await withStore(directory, (store) => store.put(key, item));
  expect(await withTable(directory, dueTimes), "after a clean stop, the index is trusted").toEqual(["2"]);

  await withStore(directory, (store) => store.del("smartrun~closed-cleanly"));
  expect(await withTable(directory, dueTimes)).toEqual(["1"]);
});
