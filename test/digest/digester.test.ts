import { describe, expect, it } from "vitest";
import { createDigester, createResumableDigester } from "../../shared/digest/digester.ts";
import { readDigest } from "../../shared/digest/spelling.ts";

// The digests of "abc" that RFC 1321 and FIPS 180 publish.
const ABC = {
  md5: "900150983cd24fb0d6963f7d28e17f72",
  sha1: "a9993e364706816aba3e25717850c26c9cd0d89d",
  sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
  sha512:
    "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f",
};

describe("digesters", () => {
  it.each([createDigester, createResumableDigester])("%o takes all digests in one pass", async (create) => {
    const digester = await create(["md5", "sha1", "sha256", "sha512"]);
    digester.update(Buffer.from("a"));
    digester.update(Buffer.from("bc"));
    expect(digester.finish()).toEqual(ABC);
  });

  it("refuses to resume an algorithm that the saved pass was not taking", async () => {
    const saved = (await createResumableDigester(["sha256"])).save();
    await expect(createResumableDigester(["sha256", "md5"], saved)).rejects.toThrow("md5");
  });
});

describe("a digest's spelling", () => {
  it.each(Object.entries(ABC))("gives %s by its length, in hex of any case or in base64", (algorithm, hex) => {
    for (const text of [hex, hex.toUpperCase(), Buffer.from(hex, "hex").toString("base64")]) {
      expect(readDigest(text)).toEqual({ algorithm, hex });
    }
  });

  it.each(["sha256", "SHA-256", "SHA2-256", "Sha_256"])("takes the label %s", (label) => {
    expect(readDigest(ABC.sha256, label)).toEqual({ algorithm: "sha256", hex: ABC.sha256 });
  });

  it.each(["keccak-256", "SHA512/256", "md5"])("does not take 64 digits labelled %s for SHA-256", (label) => {
    expect(readDigest(ABC.sha256, label)).toHaveProperty("problem");
  });
});
