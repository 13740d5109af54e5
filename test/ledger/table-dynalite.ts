import { once } from "node:events";
import { CreateTableCommand, DynamoDBClient, waitUntilTableExists } from "@aws-sdk/client-dynamodb";
import dynalite from "dynalite";
import { INDEXES } from "../../shared/ledger/table.ts";

const keySchema = (pk, sk) => [
  { AttributeName: pk, KeyType: "HASH" },
  { AttributeName: sk, KeyType: "RANGE" },
];

/** An empty ledger table in a dynalite of its own. */
export async function startDynalite() {
  const server = dynalite({ createTableMs: 0 }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const connect = () =>
    new DynamoDBClient({
      endpoint: `http://127.0.0.1:${server.address().port}`,
      region: "us-east-1",
      credentials: { accessKeyId: "test", secretAccessKey: "testtest" },
    });

  const client = connect();
  const tableName = "ledger";
  const keyNames = ["pk", "sk", ...Object.keys(INDEXES).flatMap((index) => [`${index}Pk`, `${index}Sk`])];
  await client.send(
    new CreateTableCommand({
      TableName: tableName,
      BillingMode: "PAY_PER_REQUEST",
      AttributeDefinitions: keyNames.map((name) => ({ AttributeName: name, AttributeType: "S" })),
      KeySchema: keySchema("pk", "sk"),
      GlobalSecondaryIndexes: Object.entries(INDEXES).map(([index, { projection }]) => ({
        IndexName: index,
        KeySchema: keySchema(`${index}Pk`, `${index}Sk`),
        Projection: { ProjectionType: projection === "all" ? "ALL" : "KEYS_ONLY" },
      })),
    }),
  );
  await waitUntilTableExists({ client, minDelay: 0.05, maxDelay: 0.2, maxWaitTime: 30 }, { TableName: tableName });

  async function stop() {
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
  }
  return { connect, tableName, stop };
}
