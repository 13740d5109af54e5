import { describe, expect, it } from "vitest";
import { readManifest } from "../../shared/manifest/manifest.ts";
import { contextOf, MD5, SHA256 } from "./read.ts";

const base64 = (hex) => Buffer.from(hex, "hex").toString("base64");
const object = (path, metadata = {}, checksums: object[] = []) => ({ path, size: 9, metadata, checksums });
const whole = { algorithm: "SHA256", value: base64(SHA256), composite: false };
const parted = { algorithm: "SHA256", value: `${base64(SHA256)}-3`, composite: true };

function readObjects(path, objects, settings = {}) {
  const read = () => expect.unreachable("the object's bytes are no manifest");
  return readManifest(
    { path, size: 2 ** 40, read },
    contextOf({ manifest: { from: "objects", ...settings } }, objects),
  );
}

describe("an object that is its own manifest", () => {
  const other = "0".repeat(64);
  it.each([
    [
      { sha256: SHA256, "record-count": "2", ward: "4" },
      [],
      { digests: { sha256: SHA256 }, records: 2, metadata: { ward: "4" } },
    ],
    [{ md5chksum: base64(MD5) }, [whole], { digests: { md5: MD5, sha256: SHA256 } }],
    [{ checksum: `sha256:${other}` }, [whole], { digests: { sha256: other } }],
    [{}, [parted], { digests: {}, composite: { algorithm: "sha256", digest: SHA256, parts: 3 } }],
    [{ md5: MD5 }, [parted], { digests: { md5: MD5 } }],
    [{ etag: MD5 }, [], { digests: {}, metadata: { etag: MD5 } }],
  ])("with the metadata %j gives a claim, case %#", async (metadata, checksums, claim) => {
    const { claims } = await readObjects("a.csv", [object("a.csv", metadata, checksums)]);
    expect(claims).toEqual([{ path: "a.csv", ...claim }]);
  });

  it("must have the metadata that the contract names", async () => {
    const settings = { columns: { digest: "Hash" }, algorithm: "blake3" };
    expect((await readObjects("a", [object("a", { hash: SHA256 })], settings)).claims[0].digests).toEqual({
      blake3: SHA256,
    });
    expect((await readObjects("a", [object("a")], settings)).findings[0].message).toContain('no "Hash"');
  });

  it.each([
    [{ sha256: MD5 }, [], "64 hex digits"],
    [{}, [{ ...whole, algorithm: "TIGER" }], "unknown algorithm"],
    [{}, [{ ...whole, composite: true }], "how many parts"],
  ])("is refused, case %#", async (metadata, checksums, cause) => {
    expect(await readObjects("a", [object("a", metadata, checksums)])).toMatchObject({
      claims: [],
      findings: [{ code: "manifest-invalid", file: "a", message: expect.stringContaining(cause) }],
    });
  });
});

describe("a batch", () => {
  const leftovers = [object("day/_SUCCESS"), object("day/_temporary/0"), object("day/")];

  it("has its folder's files, without the marker and what is ignored", async () => {
    const { claims } = await readObjects("day/_SUCCESS", [...leftovers, object("day/y=1/a")], { marker: "_SUCCESS" });
    expect(claims).toEqual([{ path: "day/y=1/a", digests: {} }]);
  });

  it("fails when it is empty", async () => {
    const { findings } = await readObjects("day/_SUCCESS", leftovers, { marker: "_SUCCESS" });
    expect(findings).toMatchObject([{ action: "quarantine", message: expect.stringContaining("no files") }]);
  });
});
