import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { describe, expect, it } from "vitest";
import { recognise } from "../../shared/manifest/recognise.ts";
import { measure } from "../../shared/measure/measure.ts";
import { planForClaim } from "../../shared/measure/measurement.ts";
import { judgeFile } from "../../shared/rules/judge-file.ts";
import { contextOf, readAmong } from "./read.ts";

const page = readFileSync(new URL("../../docs/manifests.md", import.meta.url), "utf8");
const formats = Array.from(page.matchAll(/^\| \[(.+?)\]\(#/gm), ([, name]) => name);
const FILE = Buffer.from("id\n1\n2\n");

describe("the page on manifests", () => {
  it("has a table of formats", () => expect(formats.length).toBeGreaterThan(15));

  it.each(formats)("has examples of %s that are found by name and hold for their file", async (format) => {
    const section = page.split(/^## /m).find((text) => text.startsWith(`${format}\n`)) ?? "";
    const blocks = section.matchAll(/^```\w+ title="(.+?)"\n(.*?)^```/gms);
    const files = Object.fromEntries(Array.from(blocks, ([, name, text]) => [name, text]));
    const kinds = Object.keys(files).map((name) => ({ name, kind: recognise(name, contextOf().contract).kind }));
    expect(kinds[0].kind).toBe("manifest");

    for (const { name, kind } of kinds.filter(({ kind }) => kind !== "control")) {
      const { claims, findings } = await readAmong(name, files);
      const [claim, ...others] = claims.filter(({ role }) => role === undefined);
      expect([kind, claim?.path, others]).toEqual(["manifest", expect.stringMatching(/^(data\/)?a\.csv$/), []]);
      const measurement = await measure(Readable.from([FILE]), planForClaim(claim), FILE.length);
      const all = [...findings, ...judgeFile(claim, { kind: "measured", measurement })];
      const codes = all.filter(({ severity }) => severity !== "info").map(({ code }) => code);
      expect(codes).toEqual(format === "Redshift UNLOAD" ? ["digest-unclaimed"] : []);
    }
  });
});
