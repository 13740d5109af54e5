import { expect, it } from "vitest";
import { schemaHistory } from "../../shared/review/schema-history.ts";

const seen = (table, version, types) => {
  const columns = Object.entries(types).map(([name, type]) => ({ name, type }));
  return { table, version, columns, id: "", at: "" };
};

it("compares each schema with its own table's version before", () => {
  const history = schemaHistory([
    seen("orders", 2, { Price: "number", id: "integer", unit: "string" }),
    seen("items", 1, { sku: "string" }),
    seen("orders", 1, { id: "integer", price: "integer", note: "string" }),
  ]);
  expect(history.map(({ changes }) => changes)).toEqual([
    null,
    null,
    {
      added: [{ name: "unit", type: "string" }],
      removed: [{ name: "note", type: "string" }],
      retyped: [{ name: "Price", from: "integer", to: "number" }],
      reordered: true,
    },
  ]);
});
