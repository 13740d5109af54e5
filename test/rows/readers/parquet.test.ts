import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readParquet } from "../../../shared/rows/readers/parquet/parquet.ts";
import { readFooter } from "../../../shared/table/parquet-footer.ts";
import { checked, faultsOf, recorder, specOf } from "./reading.ts";

const fixture = (name) => readFileSync(new URL(`fixtures/${name}.parquet`, import.meta.url));
const check = (bytes, fields = []) => checked(bytes, { format: "parquet", fields });

async function read(bytes, alter = (_metadata) => {}) {
  const { seen, sink } = recorder();
  const readRange = async ({ start, end }) => bytes.subarray(start, end);
  const metadata = await readFooter(bytes.length, readRange);
  alter(metadata);
  await readParquet({ size: bytes.length, metadata, read: readRange }, specOf({}), sink);
  return seen;
}

describe("a Parquet file", () => {
  it("gives each logical type as exact text, and a null as no value", async () => {
    expect((await read(fixture("types"))).rows).toEqual([
      {
        ...{ id: "9007199254740993", big: "12345678901234567890.12", small: "-0.05", ratio: "0.1", done: "true" },
        ...{ note: "café", day: "2024-02-29", clock: "13:05:09.25", local: "1969-12-31T23:59:59.000001" },
        ...{ instant: "2024-03-01T00:00:00Z", uuid: "123e4567-e89b-12d3-a456-426614174000" },
        ...{ list: "[1,2]", place: '{"ward":"A","bed":7}', blob: "/wA=" },
      },
      { id: "2", done: "false" },
    ]);
  });

  it("passes a schema whose formats were written for text", async () => {
    const result = await check(fixture("types"), [
      { name: "ID", type: "integer" },
      { name: "small", type: "number", decimalChar: ",", groupChar: ".", constraints: { minimum: -1 } },
      { name: "done", type: "boolean", trueValues: ["J"], falseValues: ["N"] },
      { name: "day", type: "date", format: "%d.%m.%Y", constraints: { minimum: "01.02.2024" } },
      { name: "clock", type: "time", format: "%H%M" },
      { name: "local", type: "datetime", format: "%d.%m.%Y %H:%M" },
      { name: "instant", type: "date" },
      { name: "uuid", type: "string", format: "uuid" },
      { name: "list", type: "array" },
      { name: "place", type: "object" },
    ]);
    expect([result.records, faultsOf(result)]).toEqual([2, []]);
  });

  it("is held to a bound that is written in a text format", async () => {
    const day = { name: "day", type: "date", format: "%d.%m.%Y", constraints: { minimum: "01.03.2024" } };
    expect(faultsOf(await check(fixture("types"), [day]))).toMatchObject([{ check: "range", column: "day" }]);
  });

  it("numbers its rows across row groups", async () => {
    const result = await check(fixture("groups"), [
      { name: "state", type: "string", constraints: { enum: ["open", "shut"] } },
    ]);
    expect(result.measurement.records).toBe(5000);
    expect(faultsOf(result)).toMatchObject([{ column: "state", count: 1, samples: [{ line: 4501, value: "lost" }] }]);
  });

  it("is unchecked and uncounted when it is cut short", async () => {
    const { unchecked, measurement } = await check(fixture("groups").subarray(0, -20));
    expect(unchecked).toEqual([expect.stringContaining("ends before its Parquet footer")]);
    expect(Object.values(measurement.tables)).toMatchObject([{ endsEarly: true }]);
  });

  it.each([
    [61n, "fewer"],
    [59n, "more"],
  ])("is not believed when its footer states %d of its 60 rows", async (rows, word) => {
    const { unreadable } = await read(fixture("plain"), ({ schema, row_groups: [group] }) => {
      schema[0].num_children = 2;
      group.columns.pop();
      group.num_rows = rows;
    });
    expect(unreadable).toEqual([`column 1 of row group 1 has ${word} rows than the footer states`]);
  });

  it("is refused at once when its footer states rows without end", async () => {
    const { unreadable } = await read(fixture("plain"), (metadata) =>
      Object.assign(metadata, { num_rows: 10n ** 12n }),
    );
    expect(unreadable).toEqual(["it has more than 1000 cells for each of its bytes"]);
  });

  it.each(["plain", "groups", "types"])("is read whole or is unchecked, wherever %s is damaged", async (name) => {
    const sound = fixture(name);
    const { records } = await check(sound);
    const damage = fc.uint8Array({ minLength: 1, maxLength: 5 });
    const longRun = fc.constant(Uint8Array.of(0xfe, 0xff, 0xff, 0xff, 0x07));
    await fc.assert(
      fc.asyncProperty(fc.noBias(fc.nat(sound.length - 5)), fc.oneof(damage, longRun), async (at, bytes) => {
        const damaged = Buffer.from(sound);
        damaged.set(bytes, at);
        const result = await check(damaged);
        expect(result.unchecked.length > 0 || result.records === records).toBe(true);
      }),
      { seed: 5, numRuns: 150 },
    );
  });
});
