import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { Claim } from "../../shared/manifest/claim.ts";
import { readManifest } from "../../shared/manifest/manifest.ts";
import { Finding } from "../../shared/rules/finding.ts";
import { pathsOf } from "../../shared/rules/locate.ts";
import { bytesOf, contextOf, MD5, readAmong } from "./read.ts";

/** Set SMARTRUN_FUZZ_RUNS for a long run. */
const RUNS = { seed: 4, numRuns: Number(process.env.SMARTRUN_FUZZ_RUNS ?? 150) };

const lines = (files, lineOf) => files.map((file) => `${lineOf(file)}\n`).join("");
const encoded = (name) => name.replace(/[%\r\n]/g, encodeURIComponent);
const resources = (files) => files.map(({ name, md5, size }) => ({ path: `data/${name}`, hash: md5, bytes: size }));

/** Each writes a manifest, its first file first, for files in `data/`. */
const WRITERS = {
  native: (files) => ({
    "manifest.json": { files: files.map(({ name, md5, size }) => ({ path: `data/${name}`, checksum: md5, size })) },
  }),
  "data package in JSON": (files) => ({ "datapackage.json": { resources: resources(files) } }),
  "data package in YAML": (files) => ({ "datapackage.yaml": stringify({ resources: resources(files) }) }),
  bag: (files) => ({
    "bagit.txt": "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n",
    "manifest-md5.txt": lines(files, ({ name, md5 }) => `${md5}  data/${encoded(name)}`),
    "fetch.txt": lines(files, ({ name, size }) => `https://example.org/ ${size} data/${encoded(name)}`),
    "bag-info.txt": "Payload-Oxum: 1.1\nNote: one\n two\n",
    "tagmanifest-md5.txt": `${MD5} bagit.txt\n`,
  }),
  redshift: (files) => ({
    manifest: {
      entries: files.map(({ name, size }) => ({ url: `s3://b/x/data/${name}`, meta: { content_length: size } })),
    },
  }),
  dynamodb: (files) => ({
    "manifest-summary.json": { manifestFilesS3Key: "p/01/manifest-files.json" },
    "manifest-files.json": lines(files, ({ name, md5 }) =>
      JSON.stringify({ dataFileS3Key: `p/01/data/${name}`, md5Checksum: md5 }),
    ),
  }),
  inventory: (files) => ({
    "manifest.json": {
      fileFormat: "CSV",
      fileSchema: "Key",
      files: files.map(({ name, md5, size }) => ({ key: `p/data/${name}`, MD5checksum: md5, size })),
    },
  }),
  cnm: (files) => ({
    "cnm.json": {
      collection: "c",
      product: { files: files.map(({ name, md5, size }) => ({ name: `data/${name}`, checksum: md5, size })) },
    },
  }),
};

function readWritten(written) {
  const files = Object.entries(written).map(([name, content]) => [`in/x/${name}`, content] as const);
  return readAmong(files[0]?.[0], Object.fromEntries(files));
}

const listedFiles = fc.uniqueArray(
  fc.record({
    name: fc.string({ unit: fc.constantFrom(..."aA é*#%25:=\"'\n\r\t😀"), maxLength: 8 }).map((start) => `${start}x`),
    md5: fc.uint8Array({ minLength: 16, maxLength: 16 }).map((bytes) => Buffer.from(bytes).toString("hex")),
    size: fc.nat(),
  }),
  { minLength: 1, maxLength: 5, selector: ({ name }) => name },
);

const TOKENS = [...'{}[]:,"\\/.*&!-0e% \n\r\0é', "../", "/../", "null", "[]", "{}", "%0A", "__proto__", "\\ud800"];
const damage = fc.oneof(
  fc.string({ unit: fc.constantFrom(...TOKENS), maxLength: 3 }).map((text) => Buffer.from(text)),
  fc.uint8Array({ maxLength: 40 }),
);
const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(8), fc.nat(400)), damage), { minLength: 1, maxLength: 3 });

function expectClaimsOrRefusal({ claims, findings }, inside: RegExp) {
  const isRefused = findings.some((finding) => Finding.parse(finding).action === "quarantine");
  expect(claims.length > 0 || isRefused).toBe(true);
  expect(new Set(claims.map(({ path }) => path)).size).toBe(claims.length);
  for (const path of claims.flatMap((claim) => pathsOf(Claim.parse(claim)))) {
    expect(path).toMatch(inside);
    expect(path.split("/")).not.toContain("..");
  }
}

describe.each(Object.entries(WRITERS))("%s", (format, write) => {
  it("reads back what was written", async () => {
    const property = fc.asyncProperty(listedFiles, async (files) => {
      const { claims } = await readWritten(write(files));
      expect(claims.filter(({ role }) => !role)).toMatchObject(
        files.map(({ name, md5, size }) => ({
          path: `in/x/data/${name}`,
          ...(format !== "redshift" && { digests: { md5 } }),
          ...(format !== "dynamodb" && { size }),
        })),
      );
    });
    await fc.assert(property, RUNS);
  });

  it("gives claims inside the source or a finding, however it is damaged", async () => {
    const property = fc.asyncProperty(listedFiles, fc.nat(), edits, async (files, which, changes) => {
      const written = write(files);
      const name = Object.keys(written)[which % Object.keys(written).length] ?? "";
      const damaged = changes.reduce((bytes, [place, cut, put]) => {
        const at = place % (bytes.length + 1);
        return Buffer.concat([bytes.subarray(0, at), put, bytes.subarray(at + cut)]);
      }, bytesOf(written[name]));
      expectClaimsOrRefusal(await readWritten({ ...written, [name]: damaged }), /^in\/./s);
    });
    await fc.assert(property, RUNS);
  });
});

it("gives a claim or a finding for any metadata of an object", async () => {
  const names = fc.constantFrom("checksum", "md5", "size", "record-count", "record_count", "checksum-algorithm", "x");
  const values = fc.oneof(fc.constantFrom(MD5, `md5:${MD5}`, `${MD5}-2`, "7", "md5"), fc.string());
  const checksum = fc.record({
    algorithm: fc.constantFrom("MD5", "CRC32", ""),
    value: values,
    composite: fc.boolean(),
  });
  const property = fc.asyncProperty(
    fc.dictionary(names, values),
    fc.array(checksum, { maxLength: 2 }),
    async (metadata, checksums) => {
      const context = contextOf({ manifest: { from: "objects" } }, [{ path: "a", size: 1, metadata, checksums }]);
      expectClaimsOrRefusal(await readManifest({ path: "a", size: 1, read: expect.unreachable }, context), /^a$/);
    },
  );
  await fc.assert(property, RUNS);
});
