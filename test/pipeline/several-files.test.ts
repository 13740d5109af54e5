import { createHash } from "node:crypto";
import { describe, expect, it } from "vitest";
import { HOUR, MemoryGate, MINUTE, native, sums } from "./memory-gate.ts";

const DECLARATION = "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n";
const under = (prefix, named) => Object.fromEntries(Object.entries(named).map(([name, body]) => [prefix + name, body]));

function bagOf(files, info = "") {
  const payload = under("data/", files);
  const oxum = `${Object.values(files).join("").length}.${Object.keys(files).length}`;
  const tags = {
    "bagit.txt": DECLARATION,
    "bag-info.txt": info || `Payload-Oxum: ${oxum}\n`,
    "manifest-sha256.txt": sums(payload),
  };
  return { ...tags, "tagmanifest-sha256.txt": sums(tags), ...payload };
}

async function after(sent, ...contracts) {
  const gate = new MemoryGate(...contracts);
  await gate.send("archive/", sent);
  await gate.wait(MINUTE);
  return gate;
}

const codesOf = (gate) => gate.report().findings.map(({ code }) => code);

describe("a bag", () => {
  const bag = bagOf({ "a.txt": "one", "sub/b.txt": "two" });

  it.each([0, 1, 2, 3, 4, 5])("is released once and whole, with its files turned by %i", async (turn) => {
    const entries = Object.entries(bag);
    const gate = await after(Object.fromEntries([...entries.slice(turn), ...entries.slice(0, turn)]));
    await gate.wait(3 * HOUR);
    expect([gate.shown("verified"), await gate.states(), gate.alerts]).toEqual([
      under("archive/", bag),
      ["released"],
      [],
    ]);
  });

  it("is not released before a tag manifest that refutes it, which comes last", async () => {
    const { "tagmanifest-sha256.txt": tagManifest, ...rest } = bag;
    const gate = await after({
      ...rest,
      "bag-info.txt": "Payload-Oxum: 6.2\nNote: edited\n",
      "tagmanifest-sha256.txt": tagManifest,
    });
    expect([gate.shown("verified"), await gate.states()]).toEqual([{}, ["quarantined"]]);
  });

  it("is released once when its tag manifest follows a slow payload", async () => {
    const { "tagmanifest-sha256.txt": tagManifest, "data/a.txt": last, ...first } = bag;
    const gate = await after(first);
    await gate.send("archive/", { "data/a.txt": last, "tagmanifest-sha256.txt": tagManifest });
    await gate.wait(HOUR);
    expect([gate.shown("verified"), await gate.states()]).toEqual([under("archive/", bag), ["released"]]);
  });

  it("waits for its payload manifest until the wait ends", async () => {
    const gate = await after({ "bagit.txt": DECLARATION });
    await gate.wait(57 * MINUTE);
    expect(await gate.states()).toEqual(["waiting"]);
    await gate.wait(3 * MINUTE);
    expect(codesOf(gate)).toEqual(["manifest-invalid"]);
  });

  it("is held to its Payload-Oxum", async () => {
    expect(codesOf(await after(bagOf({ "a.txt": "one" }, "Payload-Oxum: 4.1\n")))).toEqual(["total-mismatch"]);
  });

  it("fails on a payload file that it does not list, until that is deleted", async () => {
    const gate = await after({ "data/extra.txt": "x", "data/.DS_Store": "x", ...bag });
    expect(gate.report().findings.map(({ code, file }) => `${code} ${file}`)).toEqual([
      "total-mismatch bagit.txt",
      "total-mismatch bagit.txt",
      "file-unlisted data/extra.txt",
    ]);
    await gate.send("archive/", { "data/extra.txt": null });
    await gate.wait(MINUTE);
    expect([gate.shown("verified"), await gate.incidents()]).toEqual([under("archive/", bag), ["closed"]]);
  });

  it("keeps a manifest in its payload from releasing a part of it", async () => {
    const inner = { "a.txt": "one", SHA256SUMS: sums({ "a.txt": "one" }) };
    const gate = await after({ ...under("data/", inner), ...bagOf({ ...inner, "b.txt": "two" }), "data/b.txt": "bad" });
    expect([gate.shown("verified"), await gate.states()]).toEqual([{}, ["superseded", "quarantined"]]);
  });

  it("is ignored when it is sent again unchanged, or cleared away, and released when only its payload is new", async () => {
    const gate = await after(bag);
    await gate.send("archive/", bag);
    await gate.send("archive/", { "tagmanifest-sha256.txt": null });
    await gate.wait(2 * HOUR);
    expect([await gate.states(), gate.alerts]).toEqual([["released"], []]);

    const { "bagit.txt": _, ...changed } = bagOf({ "a.txt": "new" });
    await gate.send("archive/", changed);
    await gate.wait(2 * HOUR);
    expect([await gate.states(), gate.alerts, gate.shown("verified")["archive/data/a.txt"]]).toEqual([
      ["released", "released"],
      [],
      "new",
    ]);
  });

  it("gets the files of its fetch.txt by re-fetch", async () => {
    const { "data/a.txt": body, "tagmanifest-sha256.txt": _, ...holey } = bag;
    const origins = ["https://archive.example.org/"];
    const gate = await after(
      { ...holey, "fetch.txt": `${origins[0]}a - data/a.txt\n` },
      { source: "archive", refetch: { origins } },
    );
    gate.origin = () => body;
    await gate.wait(64 * MINUTE);
    expect([await gate.states(), gate.shown("verified")["archive/data/a.txt"]]).toEqual([
      ["superseded", "released"],
      body,
    ]);
  });
});

describe("control files of other formats", () => {
  it("are checked, and neither released nor left over", async () => {
    const md5 = (body) => createHash("md5").update(body).digest("hex");
    const manifest = JSON.stringify({
      sourceBucket: "b",
      destinationBucket: "arn:aws:s3:::inventory",
      fileFormat: "CSV",
      fileSchema: "Bucket, Key",
      files: [{ key: "b/daily/data/1.csv", size: 4, MD5checksum: md5("b,k\n") }],
    });
    const day = "b/daily/2026-03-01T01-00Z/";
    const gate = await after({
      "b/daily/data/1.csv": "b,k\n",
      [`${day}manifest.json`]: manifest,
      [`${day}manifest.checksum`]: md5(manifest),
    });
    await gate.wait(2 * HOUR);
    expect([gate.shown("verified"), gate.alerts, gate.events[0].data.files]).toEqual([
      { "archive/b/daily/data/1.csv": "b,k\n" },
      [],
      1,
    ]);
  });
});

describe("a source with no manifests", () => {
  it("releases a batch when its marker has come and the folder is quiet, and no later file on that marker", async () => {
    const contract = { source: "archive", manifest: { from: "objects", marker: "_SUCCESS" } };
    const gate = await after({ "1/part-0": "a", "1/_SUCCESS": "", "1/day=2/part-1": "b" }, contract);
    await gate.wait(MINUTE);
    await gate.send("archive/", { "1/part-2": "c" });
    await gate.wait(2 * HOUR);
    expect(gate.shown("verified")).toEqual({ "archive/1/part-0": "a", "archive/1/day=2/part-1": "b" });
    expect(gate.report().failedFiles.map(({ key }) => key)).toEqual(["archive/1/part-2"]);
  });

  it("holds each object to its own metadata", async () => {
    const gate = new MemoryGate({ source: "archive", manifest: { from: "objects" } });
    const describe = gate.store.describe.bind(gate.store);
    gate.store.describe = async (object) => ({
      ...(await describe(object)),
      metadata: { sha256: sums({ a: "good" }).slice(0, 64) },
    });
    await gate.send("archive/", { a: "good", b: "evil" });
    await gate.wait(2 * HOUR);
    expect([gate.shown("verified"), await gate.states()]).toEqual([
      { "archive/a": "good" },
      ["released", "quarantined"],
    ]);
  });
});

describe("a file under another spelling of its name", () => {
  it.each([
    ["decomposed accents", "café.csv".normalize("NFC"), "café.csv".normalize("NFD")],
    ["back-slashes", "sub\\a.csv", "sub/a.csv"],
    ["an absolute path", "C:\\out\\a.csv", "a.csv"],
  ])("is found with %s, also when it comes after the verdict", async (_, listed, landed) => {
    for (const delay of [0, 2 * HOUR]) {
      const gate = new MemoryGate();
      await gate.send("archive/", { SHA256SUMS: sums({ [listed]: "1" }) });
      await gate.wait(delay);
      await gate.send("archive/", { [landed]: "1" });
      expect(gate.shown("verified")).toEqual({ [`archive/${landed}`]: "1" });
    }
  });

  it("is read as its own name says, where the sidecar is named after its stem", async () => {
    const gate = await after({ "a.sha256": sums({ a: "id\n1\n" }).slice(0, 64), "a.csv": "id\n1\n" });
    expect(gate.receipt().files).toMatchObject([{ key: "archive/a.csv", records: 1 }]);
  });

  it("is not held against a neighbour that has another of its possible names", async () => {
    const gate = new MemoryGate();
    await gate.send("archive/", { "a.csv": "1", "a.json": "2", "a.sha256": sums({ "a.csv": "1" }).slice(0, 64) });
    await gate.send("archive/", { "manifest.json": '{"files": [{"path": "a.json"}]}' });
    expect(gate.shown("verified")).toHaveProperty(["archive/a.json"], "2");
  });

  it("is named where only letter case differs", async () => {
    const gate = await after({ "A.CSV": "1", SHA256SUMS: sums({ "a.csv": "1" }) });
    await gate.wait(HOUR);
    const report = gate.report(gate.alerts.find(({ data }) => data.manifest));
    expect(report.findings[0].message).toMatch(/A\.CSV.*letter case/);
  });
});

describe("a file that is only named like a manifest", () => {
  const data = { "manifest.json": '{"name": "a web app"}' };

  it("is payload when a manifest lists it, whichever comes first", async () => {
    for (const sent of [
      { ...data, SHA256SUMS: sums(data) },
      { SHA256SUMS: sums(data), ...data },
    ]) {
      const gate = await after(sent);
      await gate.wait(2 * HOUR);
      expect(gate.shown("verified")).toEqual(under("archive/", data));
      expect(await gate.states()).not.toContain("quarantined");
    }
  });

  it("is ignored when it is a detached signature", async () => {
    const signature = "-----BEGIN PGP SIGNATURE-----\n\niHUEARYIAB0\n-----END PGP SIGNATURE-----\n";
    const gate = await after({ a: "1", SHA256SUMS: sums({ a: "1" }), "SHA256SUMS.asc": signature });
    await gate.wait(2 * HOUR);
    expect([await gate.states(), gate.alerts]).toEqual([["released"], []]);
  });
});

describe("diagnosis in the gate", () => {
  const diagnosesOf = (gate) =>
    gate.report().findings.flatMap(({ file, diagnosis }) => (diagnosis ? `${file} ${diagnosis}` : []));

  it("finds a swap across pages, and text mode", async () => {
    const files = { a: "first\n", b: "1\n2\n", c: "3", d: "last\n" };
    const gate = await after({ ...files, a: files.d, d: files.a, b: "1\r\n2\r\n", SHA256SUMS: sums(files) });
    expect(diagnosesOf(gate)).toEqual(["a swapped-files", "b line-endings", "d swapped-files"]);
  });

  it("does not call a file old that another manifest of the same delivery released", async () => {
    const gate = await after({ a: "mon", SHA256SUMS: sums({ a: "mon" }), "a.sha256": sums({ a: "tue" }) });
    await gate.wait(2 * HOUR);
    expect(diagnosesOf(gate)).toEqual([]);
  });

  it("knows yesterday's file", async () => {
    const gate = await after({ a: "mon", SHA256SUMS: sums({ a: "mon" }) });
    await gate.send("archive/", { SHA256SUMS: sums({ a: "tue" }) });
    await gate.wait(2 * HOUR);
    expect(diagnosesOf(gate)).toEqual(["a stale-version"]);
  });

  it("re-fetches a file that was cut short, and not one whose algorithm is mislabelled", async () => {
    const url = "https://archive.example.org/";
    const gate = new MemoryGate({ source: "archive", refetch: { origins: [url], url: `${url}{path}` } });
    await gate.send("archive/1/", { short: "go", "manifest.json": native({ short: "good" }, { size: 4 }) });
    await gate.send("archive/2/", {
      a: "good",
      SHA256SUMS: `${createHash("sha3-256").update("good").digest("hex")}  a\n`,
    });
    expect([gate.requests.map((request) => request.url), diagnosesOf(gate)]).toEqual([
      [`${url}short`],
      ["2/a wrong-algorithm"],
    ]);
  });
});
