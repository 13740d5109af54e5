import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Claim } from "../../shared/manifest/claim.ts";
import { pathsOf } from "../../shared/rules/locate.ts";
import { read } from "./read.ts";
import { workbook } from "./workbook.ts";

/** `FUZZ_RUNS=20000` runs them at length. */
const RUNS = { seed: 4, numRuns: Number(process.env.FUZZ_RUNS ?? 60) };

const lines = (write) => (files) => files.map((file) => `${write(file)}\n`).join("");
const gnu = lines(({ path, hex }) => `${hex}  ${path}`);
const inQuotes = (text) => `"${text.replaceAll('"', '""')}"`;
const WRITERS = {
  gnu,
  zero: (files) => gnu(files).replaceAll("\n", "\0"),
  bsd: lines(({ path, hex }) => `MD5 (${path}) = ${Buffer.from(hex, "hex").toString("base64")}`),
  openssl: lines(({ path, hex }) => `MD5(${path})= ${hex}`),
  cksum: lines(({ path, hex }) => `${Number.parseInt(hex.slice(0, 8), 16)} 7 ${path}`),
  sfv: (files) => `; made today\n${lines(({ path, hex }) => `${path} ${hex.slice(0, 8)}`)(files)}`,
  hashdeep: (files) =>
    `%%%% HASHDEEP-1.0\n%%%% size,md5,filename\n${lines(({ path, hex }) => `7,${hex},${path}`)(files)}`,
  certutil: lines(
    ({ path, hex }) => `MD5 hash of ${path}:\n${hex}\nCertUtil: -hashfile command completed successfully.`,
  ),
  table: (files) =>
    `Algorithm Hash Path\n--------- ---- ----\n${lines(({ path, hex }) => `MD5 ${hex} C:\\${path}`)(files)}`,
  paragraphs: lines(({ path, hex }) => `Algorithm : MD5\nHash      : ${hex}\nPath      : ${path}\n`),
  signed: (files) =>
    `-----BEGIN PGP SIGNED MESSAGE-----\n\n${gnu(files)}-----BEGIN PGP SIGNATURE-----\n-----END PGP SIGNATURE-----\n`,
  csv: (files) => `Title\nfile;md5;size\n${lines(({ path, hex }) => `${inQuotes(path)};${hex};1.024`)(files)}`,
  xlsx: (files) => workbook([["file", "md5"], ...files.map(({ path, hex }) => [path, hex])]),
};

const files = fc.uniqueArray(
  fc.record({
    path: fc
      .string({ unit: fc.constantFrom(..."aU1 é日*#()=,;:\"'%&<-"), maxLength: 10 })
      .map((middle) => `f_${middle}.x`),
    hex: fc.uint8Array({ minLength: 16, maxLength: 16 }).map((bytes) => Buffer.from(bytes).toString("hex")),
  }),
  { minLength: 1, maxLength: 4, selector: ({ path }) => path },
);

async function expectClaimsOrRefusal(name, content) {
  const { claims, findings } = await read(`in/${name}`, content);
  expect(claims.length === 0).toBe(findings.some(({ code }) => code === "manifest-invalid"));
  const paths = claims.flatMap((claim) => pathsOf(Claim.parse(claim)));
  expect(new Set(paths).size).toBe(paths.length);
  expect(paths.filter((path) => !path.startsWith("in/") || path.split("/").includes(".."))).toEqual([]);
}

describe.each(Object.entries(WRITERS))("the %s reader", (_, write) => {
  it("reads back what was written, in UTF-8 and as Windows saves it", async () => {
    const property = fc.asyncProperty(files, fc.boolean(), async (listed, isWindows) => {
      const written = write(listed);
      const isSaved = isWindows && typeof written === "string";
      const content = isSaved ? Buffer.from(`\ufeff${written.replaceAll("\n", "\r\n")}`, "utf16le") : written;
      const { claims } = await read("sent", content);
      expect(claims.map(({ path }) => path)).toEqual(listed.map(({ path }) => path));
      for (const [index, { digests }] of claims.entries()) {
        const { hex } = listed[index];
        expect([[hex], [hex.slice(0, 8)]]).toContainEqual(Object.values(digests));
      }
    });
    await fc.assert(property, RUNS);
  });

  it("gives claims inside the folder or a refusal, however the bytes are damaged", async () => {
    const marks = fc
      .string({ unit: fc.constantFrom(...'\n\r\0\t ,;"\\/.:-=()'), maxLength: 4 })
      .map((text) => Buffer.from(text));
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(40), fc.oneof(marks, fc.uint8Array({ maxLength: 6 }))), {
      maxLength: 4,
    });
    const names = fc.constantFrom("sent", "a.csv.md5", "a.sfv", "manifest.csv", "MD5SUMS.asc", "hashdeep.txt");
    const property = fc.asyncProperty(files, edits, names, (listed, changes, name) => {
      let bytes = Buffer.from(write(listed));
      for (const [offset, cut, put] of changes) {
        const at = offset % (bytes.length + 1);
        bytes = Buffer.concat([bytes.subarray(0, at), put, bytes.subarray(at + cut)]);
      }
      return expectClaimsOrRefusal(name, bytes);
    });
    await fc.assert(property, RUNS);
  });
});
