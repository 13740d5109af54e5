import { CreateTableCommand, DynamoDBClient, waitUntilTableExists } from "@aws-sdk/client-dynamodb";
import dynalite from "dynalite";
import { connectionTo } from "../connection.ts";
import type { Credentials } from "../data-folder.ts";
import { admitOnly, close, listen, type Service } from "../loopback.ts";
import type { Wiring } from "../wiring.ts";
import { markClosedCleanly, prepareStore } from "./dynamodb-store.ts";

interface DynamoDbOptions {
  readonly directory: string;
  readonly port: number;
  readonly credentials: Credentials;
  readonly tables: Wiring["tables"];
}

export async function startDynamoDb({ directory, port, credentials, tables }: DynamoDbOptions): Promise<Service> {
  await prepareStore(directory, tables);
  const server = dynalite({ path: directory, createTableMs: 0 });
  admitOnly(server, credentials.accessKeyId);
  const url = await listen(server, port).catch(async (error: unknown) => {
    // dynalite closes its store only along with a server that is listening.
    await listen(server, 0).then(() => close(server));
    throw error;
  });

  const client = new DynamoDBClient(connectionTo(url, credentials));
  for (const [TableName, table] of Object.entries(tables)) {
    await client.send(new CreateTableCommand({ TableName, ...table }));
    await waitUntilTableExists({ client, minDelay: 0.02, maxDelay: 0.2, maxWaitTime: 60 }, { TableName });
  }

  return {
    url,
    async close() {
      await close(server);
      await markClosedCleanly(directory, tables);
    },
  };
}
