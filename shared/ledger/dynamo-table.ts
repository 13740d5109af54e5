import { setTimeout as sleep } from "node:timers/promises";
import {
  type AttributeValue,
  BatchGetItemCommand,
  ConditionalCheckFailedException,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  QueryCommand,
} from "@aws-sdk/client-dynamodb";
import pMap from "p-map";
import { INDEXES, type Item, type ItemKey, type Query, type Table } from "./table.ts";

type Attributes = Record<string, AttributeValue>;

const KEYS_PER_BATCH = 100;
const BATCHES_IN_FLIGHT = 4;
const ITEMS_PER_PAGE = 1000;
const MAX_BATCH_ROUNDS = 6;
const FIRST_BACKOFF_MS = 25;

function stringAt(attributes: Attributes, name: string): string {
  const value = attributes[name]?.S;
  if (value === undefined) throw new Error(`The ledger's item ${attributes.pk?.S} has no string "${name}".`);
  return value;
}

function keyOf(attributes: Attributes): ItemKey {
  return { pk: stringAt(attributes, "pk"), sk: stringAt(attributes, "sk") };
}

function itemOf(attributes: Attributes): Item {
  const key = keyOf(attributes);
  const stamp = Number(attributes.stamp?.N);
  if (!Number.isSafeInteger(stamp)) throw new Error(`The ledger's item ${key.pk} has no whole number "stamp".`);
  const indexed = Object.keys(INDEXES)
    .filter((index) => `${index}Pk` in attributes)
    .map((index) => [index, { pk: stringAt(attributes, `${index}Pk`), sk: stringAt(attributes, `${index}Sk`) }]);
  return { ...key, stamp, body: stringAt(attributes, "body"), indexed: Object.fromEntries(indexed) };
}

function keyAttributes({ pk, sk }: ItemKey): Attributes {
  return { pk: { S: pk }, sk: { S: sk } };
}

function itemAttributes(item: Item): Attributes {
  const attributes: Attributes = { ...keyAttributes(item), stamp: { N: String(item.stamp) }, body: { S: item.body } };
  for (const [index, key] of Object.entries(item.indexed)) {
    if (key === undefined) continue;
    attributes[`${index}Pk`] = { S: key.pk };
    attributes[`${index}Sk`] = { S: key.sk };
  }
  return attributes;
}

function stampCondition(stamp: number) {
  if (stamp === 1) return { ConditionExpression: "attribute_not_exists(pk)" };
  return { ConditionExpression: "stamp = :before", ExpressionAttributeValues: { ":before": { N: String(stamp - 1) } } };
}

/** DynamoDB refuses an empty string as a bound. */
function keyCondition({ pk, from, to }: Query, index: string | undefined) {
  return {
    KeyConditionExpression: `#pk = :pk AND #sk ${from === "" ? "<= :to" : "BETWEEN :from AND :to"}`,
    ExpressionAttributeNames: { "#pk": index ? `${index}Pk` : "pk", "#sk": index ? `${index}Sk` : "sk" },
    ExpressionAttributeValues: { ":pk": { S: pk }, ":to": { S: to }, ...(from !== "" && { ":from": { S: from } }) },
  };
}

/** DynamoDB orders by UTF-8 bytes, and refuses bounds that are the wrong way round. */
function matchesNothing({ from, to }: Query): boolean {
  return to === "" || Buffer.compare(Buffer.from(from), Buffer.from(to)) > 0;
}

const identityOf = ({ pk, sk }: ItemKey) => JSON.stringify([pk, sk]);

export function dynamoTable(client: DynamoDBClient, tableName: string): Table {
  async function getBatch(keys: readonly ItemKey[]): Promise<Item[]> {
    const items: Item[] = [];
    let unread = keys.map(keyAttributes);
    let fruitlessRounds = 0;
    for (;;) {
      const { Responses, UnprocessedKeys } = await client.send(
        new BatchGetItemCommand({ RequestItems: { [tableName]: { Keys: unread, ConsistentRead: true } } }),
      );
      items.push(...(Responses?.[tableName] ?? []).map(itemOf));
      const left = UnprocessedKeys?.[tableName]?.Keys ?? [];
      if (left.length === 0) return items;

      fruitlessRounds = left.length < unread.length ? 0 : fruitlessRounds + 1;
      if (fruitlessRounds === MAX_BATCH_ROUNDS) {
        throw new Error(`DynamoDB left ${left.length} keys of ${tableName} unread ${MAX_BATCH_ROUNDS} times running.`);
      }
      unread = left;
      await sleep(Math.random() * FIRST_BACKOFF_MS * 2 ** fruitlessRounds);
    }
  }

  async function queryPages(query: Query, index?: string): Promise<Attributes[]> {
    if (matchesNothing(query)) return [];
    const found: Attributes[] = [];
    let after: Attributes | undefined;
    while (found.length < query.limit) {
      const page = await client.send(
        new QueryCommand({
          TableName: tableName,
          IndexName: index,
          ConsistentRead: index === undefined,
          ...keyCondition(query, index),
          ScanIndexForward: !query.descending,
          Limit: Math.min(query.limit - found.length, ITEMS_PER_PAGE),
          ExclusiveStartKey: after,
        }),
      );
      found.push(...(page.Items ?? []));
      after = page.LastEvaluatedKey;
      if (after === undefined) break;
    }
    return found;
  }

  return {
    async get(key) {
      const { Item: found } = await client.send(
        new GetItemCommand({ TableName: tableName, Key: keyAttributes(key), ConsistentRead: true }),
      );
      return found && itemOf(found);
    },

    async getMany(keys) {
      // DynamoDB refuses a batch that names a key twice.
      const distinct = [...new Map(keys.map((key) => [identityOf(key), key])).values()];
      const batches = Array.from({ length: Math.ceil(distinct.length / KEYS_PER_BATCH) }, (_, batch) =>
        distinct.slice(batch * KEYS_PER_BATCH, (batch + 1) * KEYS_PER_BATCH),
      );
      const items = (await pMap(batches, getBatch, { concurrency: BATCHES_IN_FLIGHT })).flat();
      const byIdentity = new Map(items.map((item) => [identityOf(item), item]));
      return keys.map((key) => byIdentity.get(identityOf(key)));
    },

    async put(item) {
      try {
        await client.send(
          new PutItemCommand({ TableName: tableName, Item: itemAttributes(item), ...stampCondition(item.stamp) }),
        );
        return true;
      } catch (error) {
        if (error instanceof ConditionalCheckFailedException) return false;
        throw error;
      }
    },

    async query(query) {
      return (await queryPages(query)).map(itemOf);
    },

    async queryIndex(index, query) {
      return (await queryPages(query, index)).map((attributes) => ({
        key: keyOf(attributes),
        position: stringAt(attributes, `${index}Sk`),
        ...(INDEXES[index].projection === "all" && { body: stringAt(attributes, "body") }),
      }));
    },
  };
}
