import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import { describe, expect, it } from "vitest";
import { measure } from "../../shared/measure/measure.ts";
import { planForClaim } from "../../shared/measure/measurement.ts";
import { judgeFile } from "../../shared/rules/judge-file.ts";
import { read } from "../manifest/read.ts";

const corpus = process.env.SMARTRUN_CORPUS;
if (!corpus) throw new Error("Set SMARTRUN_CORPUS to the corpus's folder.");

const PAYLOAD = ["orders.csv", "café menu.csv", "sub/events.jsonl", "empty.dat"];
const contentOf = (name) => readFileSync(path.join(corpus, "producers", name));
const lists = readdirSync(path.join(corpus, "producers")).filter(
  (name) => ![...PAYLOAD, "sub", "signer-public-key.asc"].includes(name),
);

async function codesFor(claim, content) {
  const measurement = await measure(Readable.from([content]), planForClaim(claim), content.length);
  return judgeFile(claim, { kind: "measured", measurement }).map(({ code }) => code);
}

describe("a list that a real tool wrote", () => {
  it.each(lists)("%s passes its files, and fails them with a byte added", async (name) => {
    const { claims, findings } = await read(name, contentOf(name));
    expect(findings.filter(({ severity }) => severity !== "info")).toEqual([]);
    expect(claims.map((claim) => claim.path)).toEqual(name === "orders.csv.sha256" ? ["orders.csv"] : PAYLOAD);
    for (const claim of claims) {
      const content = contentOf(claim.path);
      expect(await codesFor(claim, content)).toEqual([]);
      expect(await codesFor(claim, Buffer.concat([content, Buffer.from("x")]))).toContain("digest-mismatch");
    }
  });
});
