import { readdirSync, readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { contractJsonSchema } from "../../shared/authoring/json-schema.ts";

const committed = JSON.parse(readFileSync("contracts.schema.json", "utf8"));
const accepts = new Ajv({ strict: false }).compile(committed);

describe("contracts.schema.json", () => {
  it("is current (write it with: smartrun contract check --json-schema)", () => {
    expect(committed).toEqual(contractJsonSchema());
  });

  it("accepts every contract in the docs", () => {
    const pages = [
      "README.md",
      ...readdirSync("docs")
        .filter((name) => name.endsWith(".md"))
        .map((name) => `docs/${name}`),
    ];
    const blocks = pages.flatMap((page) =>
      Array.from(readFileSync(page, "utf8").matchAll(/```yaml\n(.*?)```/gs), ([, text]) => text),
    );
    const contracts = blocks.filter((text) => /^source:/m.test(text));
    expect(contracts.length).toBeGreaterThan(0);
    for (const text of contracts) expect(accepts(parse(text)) || accepts.errors, text).toBe(true);
  });

  it.each([{}, { source: "lab", clasification: "public" }, { source: "lab", delivery: { wait: 5 } }])(
    "refuses %j",
    (contract) => {
      expect(accepts(contract)).toBe(false);
    },
  );
});
