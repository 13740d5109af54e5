import { createHash } from "node:crypto";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ALGORITHMS, Algorithm } from "../../shared/digest/algorithms.ts";
import { createDigester, createResumableDigester } from "../../shared/digest/digester.ts";
import { readDigest, spellDigest } from "../../shared/digest/spelling.ts";

const SEEDED = { seed: 4, numRuns: 40 };

async function digestsOf(content, algorithms = Algorithm.options, create = createDigester) {
  const digester = await create(algorithms);
  digester.update(Buffer.from(content));
  return digester.finish();
}

describe.each([createDigester, createResumableDigester])("%o", (create) => {
  // The CRCs' check values, and the vectors of FIPS 180, FIPS 202, RFC 7693, BLAKE3 and xxHash.
  it.each([
    ["cksum", "123456789", (930766865).toString(16)],
    ["cksum", "", "ffffffff"],
    ["crc32", "123456789", "cbf43926"],
    ["crc32c", "123456789", "e3069283"],
    ["crc64nvme", "123456789", "ae8b14860a799888"],
    ["xxh32", "", "02cc5d05"],
    ["xxh64", "", "ef46db3751d8e999"],
    ["xxh3", "", "2d06800538d394c2"],
    ["xxh128", "", "99aa06d3014798d86001c324468d497f"],
    ["sha224", "abc", "23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7"],
    [
      "sha384",
      "abc",
      "cb00753f45a35e8bb5a03d699ac65007272c32ab0eded1631a8b605a43ff5bed8086072ba1e7cc2358baeca134c825a7",
    ],
    ["sha3-256", "abc", "3a985da74fe225b2045c172d6bd390bd855f086e3e9d525b46bfe24511431532"],
    ["blake2b-256", "", "0e5751c026e543b2e8ab2eb06099daa1d1e5df47778f7787faab45cdf12fe3a8"],
    [
      "blake2b",
      "abc",
      "ba80a53f981c4d0d6a2797b69f12f6e94c212f14685ac4b74b12bb6fdbffa2d17d87c5392aab792dc252d5de4533cc9518d38aa8dbf1925ab92386edd4009923",
    ],
    ["blake3", "", "af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262"],
  ])("gives the published %s of %j", async (algorithm, content, hex) => {
    expect(await digestsOf(content, [algorithm], create)).toEqual({ [algorithm]: hex });
  });
});

describe("every algorithm", () => {
  it("resumes at any offset, while other files are being read", async () => {
    const content = fc.nat(5000).map((length) => createHash("shake256", { outputLength: length }).digest());
    const resumes = fc.asyncProperty(content, fc.nat(5000), async (bytes, cut) => {
      const first = await createResumableDigester(Algorithm.options);
      first.update(bytes.subarray(0, cut));
      const whole = await digestsOf(bytes);
      const saved = JSON.parse(JSON.stringify(first.save()));
      first.finish();
      const second = await createResumableDigester(Algorithm.options, saved);
      await digestsOf("another file");
      second.update(bytes.subarray(cut));
      expect(second.finish()).toEqual(whole);
    });
    await fc.assert(resumes, SEEDED);
  });

  it("is read back from each spelling, under its name and its title", async () => {
    const readsBack = fc.asyncProperty(fc.uint8Array(), async (content) => {
      for (const [algorithm, hex] of Object.entries(await digestsOf(content))) {
        const bytes = Buffer.from(hex, "hex");
        const others = [hex.toUpperCase(), bytes.toString("base64"), hex.match(/../g).join(":")];
        for (const text of [spellDigest(algorithm, hex), ...(algorithm === "cksum" ? [] : others)]) {
          expect(readDigest(text, algorithm)).toEqual({ algorithm, hex });
          expect(readDigest(text, ALGORITHMS[algorithm].title)).toEqual({ algorithm, hex });
        }
      }
    });
    await fc.assert(readsBack, SEEDED);
  });
});

describe("a digest's algorithm", () => {
  const hex = (digits) => "0123456789abcdef".repeat(8).slice(0, digits);

  it.each([
    [undefined, hex(56), "sha224"],
    [undefined, hex(96), "sha384"],
    [undefined, "rosUhgp5mIg=", "crc64nvme"],
    [undefined, "XXH3_2d06800538d394c2", "xxh3"],
    ["SHA3", hex(128), "sha3-512"],
    ["SHA2", hex(96), "sha384"],
    ["B2", hex(64), "blake2b-256"],
    ["XXHASH128", hex(32), "xxh128"],
  ])("under the label %s, for %s, is %s", (label, text, algorithm) => {
    expect(readDigest(text, label)).toMatchObject({ algorithm });
  });

  it.each([
    [undefined, `g${hex(63)}`],
    ["sha256", hex(43)],
    ["md5", hex(22)],
    ["crc32", hex(6)],
    ["cksum", "4294967296"],
  ])("under the label %s, does not make base64 of the damaged %s", (label, text) => {
    expect(readDigest(text, label)).toHaveProperty("problem");
  });
});
