import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import pMap from "p-map";
import { expect, it } from "vitest";
import { startTestGate } from "../e2e/harness.ts";
import { scratchFolder } from "../local/scratch-folder.ts";

const corpus = process.env.SMARTRUN_CORPUS;
const PAYLOAD = ["orders.csv", "café menu.csv", "sub/events.jsonl", "empty.dat"];

function filesIn(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(path.join(folder, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, readFileSync(path.join(folder, name))]));
}

const damaged = (files, name) => ({ ...files, [name]: Buffer.from(files[name]).fill("#", 5, 6) });

/** Each bag; each real tool's list, with its files whole and damaged; and the data packages. */
function deliveries() {
  const bags = readdirSync(path.join(corpus, "bagit"), { recursive: true }).filter(
    (name) => name.split("/").length === 3,
  );
  const all = bags.map((bag) => ({
    name: bag,
    manifest: "bagit.txt",
    files: filesIn(path.join(corpus, "bagit", bag)),
  }));

  const made = filesIn(path.join(corpus, "producers"));
  for (const manifest of Object.keys(made).filter((name) => ![...PAYLOAD, "signer-public-key.asc"].includes(name))) {
    const listed = manifest === "orders.csv.sha256" ? ["orders.csv"] : PAYLOAD;
    const files = Object.fromEntries([...listed, manifest].map((name) => [name, made[name]]));
    const named = manifest.endsWith(".txt");
    all.push({ name: manifest, manifest, files, named });
    all.push({ name: `${manifest}, damaged`, manifest, files: damaged(files, "orders.csv"), named });
  }
  for (const [name, manifest] of [
    ["oil-prices", "datapackage.json"],
    ["country-codes", "datapackage.yml"],
  ]) {
    const { LICENSE: _, ...files } = filesIn(path.join(corpus, "datasets", name));
    all.push({ name, manifest, files });
  }
  return all.map((delivery, index) => ({ ...delivery, source: `s${index}` }));
}

const errorCodes = (findings) =>
  [...new Set(findings.filter(({ severity }) => severity === "error").map(({ code }) => code))].sort();

async function verified({ files, manifest, named }, folder) {
  for (const [name, body] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), body);
  }
  const words = [
    "dist/cli/main.js",
    "verify",
    folder,
    "--json",
    ...(named ? ["--manifest", path.join(folder, manifest)] : []),
  ];
  const report = JSON.parse(
    await new Promise((done) => execFile(process.execPath, words, (_, stdout) => done(stdout))),
  );
  const state = report.verdict === "fail" ? "quarantined" : "released";
  return { state, errors: errorCodes(report.deliveries.flatMap(({ findings }) => findings)) };
}

it("gives the whole corpus the same verdicts in the embedded gate as in verify", { timeout: 600_000 }, async () => {
  const all = deliveries();
  const root = scratchFolder();
  const verdicts = await pMap(all, async (each) => [each.name, await verified(each, path.join(root, each.source))], {
    concurrency: 2,
  });
  expect(new Set(verdicts.map(([, { state }]) => state))).toEqual(new Set(["released", "quarantined"]));

  const delivery = { wait: "5s", quiet: "1s" };
  const contracts = all.map(({ source, manifest, named }) => ({
    source,
    delivery,
    ...(named && { manifest: { files: [manifest] } }),
  }));
  const gate = await startTestGate({ contracts });
  for (const { source, manifest, files } of all) {
    // With the declaration first and the other tag files last, a slow upload can only delay a verdict.
    const rank = ([name]) =>
      name === manifest ? 0 : name.startsWith("data/") ? 1 : name.startsWith("manifest-") ? 3 : 2;
    const sorted = Object.entries(files).sort((a, b) => rank(a) - rank(b));
    await gate.upload(`${source}/`, Object.fromEntries(sorted));
  }

  const token = readFileSync(path.join(gate.data, "token"), "utf8").trim();
  const ask = async (route) =>
    (
      await fetch(`${gate.stack.endpoints.console}/api${route}`, { headers: { authorization: `Bearer ${token}` } })
    ).json();
  async function settled({ name, source, manifest, files }) {
    const key = manifest in files ? `${source}/${manifest}` : null;
    const row = (await ask(`/deliveries?source=${source}`)).deliveries.find((newest) => newest.manifest === key);
    const report = row?.state === "quarantined" && JSON.parse(await gate.read("quarantine", `${row.id}/report.json`));
    return [name, { state: row?.state, errors: errorCodes(report?.findings ?? []) }];
  }
  const inGate = async () => Object.fromEntries(await pMap(all, settled, { concurrency: 4 }));
  await expect.poll(inGate, { timeout: 180_000, interval: 3000 }).toEqual(Object.fromEntries(verdicts));
});
