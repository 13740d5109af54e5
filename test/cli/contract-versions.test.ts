import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { contractCommand } from "../../cli/commands/contract.ts";
import { historyCommand } from "../../cli/commands/history.ts";
import { quarantineCommand } from "../../cli/commands/quarantine.ts";
import { mirroredFile } from "../../local/folders/mirror-path.ts";
import { startTestGate, sums } from "../e2e/harness.ts";
import { scratchFolder } from "../local/scratch-folder.ts";
import { capturedRun } from "./captured-run.ts";

const tableOf = (type) => [{ files: "*.csv", schema: { fields: [{ name: "id" }, { name: "item", type }] } }];
const ORDERS = { "orders.csv": "id,item\n1,gloves\n" };

async function running(contracts = [], options = {}) {
  const gate = await startTestGate({ contracts, ...options });
  const smartrun = (...words) =>
    capturedRun([contractCommand, quarantineCommand, historyCommand], [...words, "--local", gate.data]);
  const send = (folder, files) => gate.upload(folder, { ...files, SHA256SUMS: sums(files) });
  async function deliver(folder, files = ORDERS) {
    await send(folder, files);
    await gate.released(`${folder}SHA256SUMS`);
  }
  return { ...gate, smartrun, send, deliver };
}

function saved(contract) {
  const file = path.join(scratchFolder(), "lab.yaml");
  writeFileSync(file, typeof contract === "string" ? contract : JSON.stringify(contract));
  return file;
}

describe("smartrun contract publish and history", () => {
  it("keep who and why, print a version as it was written, and outlast a restart", async () => {
    const first = await running([{ source: "lab" }]);
    const text = "# Zoë's\nsource: lab\ndomain: clinical\n";
    const published = await first.smartrun(
      "contract",
      "publish",
      saved(text),
      "--reason",
      "Why\u001b",
      "--as",
      "Zoë 李",
    );
    expect(published).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^Published \w{12} for lab, in place/),
    });
    await first.stop();

    const { smartrun } = await running([{ source: "lab" }], { data: first.data });
    expect((await smartrun("contract", "history", "lab")).stdout).toMatch(
      /published by Zoë 李 {2}\(current\)\n {2}Why\\u001b\n.*deployed by someone unnamed\n {2}No reason was given.\n$/,
    );
    expect((await smartrun("contract", "history", "lab", "--show", "current")).stdout).toBe(text);
    const { changes } = JSON.parse((await smartrun("contract", "history", "lab", "--json")).stdout);
    const deployed = await smartrun("contract", "history", "lab", "--show", changes[1].version.slice(0, 8));
    expect(deployed.stdout).toBe('{"source":"lab"}\n');
    expect(await smartrun("contract", "history", "lab", "--show", "xyz")).toMatchObject({ status: 2, stdout: "" });
  });

  it("refuse a faulty contract, a taken prefix and a blank reason, and keep nothing of them", async () => {
    const { smartrun } = await running([{ source: "erp" }]);
    for (const [text, reason, cause] of [
      ["source: lab\ndelivry: {}\n", "why", /lab\.yaml:2:1.*delivry/],
      ["source: lab\nprefix: erp/lab/\n", "why", /overlaps "erp\/" of the source "erp"/],
      ["source: lab\n", " ", /must not be empty/],
    ]) {
      const refused = await smartrun("contract", "publish", saved(text), "--reason", reason);
      expect(refused).toMatchObject({ status: 2, stderr: expect.stringMatching(cause) });
    }
    expect((await smartrun("contract", "history", "lab")).stdout).toContain("No source called lab");
  });
});

describe("smartrun contract replay", () => {
  it("tells the same from the different and the unknown, and changes nothing", async () => {
    const { smartrun, deliver, versions } = await running();
    await deliver("lab/1/");
    await deliver("lab/2/", { "orders.csv": "id,item\n1,7\n" });
    const replay = (contract, ...more) => smartrun("contract", "replay", saved(contract), ...more);
    const tally = (status, text) => ({ status, stdout: expect.stringContaining(text) });
    const strict = { source: "lab", tables: tableOf("integer") };

    await expect.poll(() => replay({ source: "lab" })).toMatchObject(tally(0, "0 different, 0 unknown, 2 the same"));
    expect(await replay(strict)).toMatchObject(tally(2, "0 different, 2 unknown"));
    const reread = await replay(strict, "--reread");
    expect(reread).toMatchObject(tally(1, "1 different, 0 unknown, 1 the same"));
    expect(reread.stdout).toMatch(/^lab\/1\/SHA256SUMS .* was pass, would be fail\n[\s\S]*error row-invalid/);
    expect(await replay(strict, "--reread", "--limit", "1")).toMatchObject(tally(0, "Replayed 1 of lab"));
    expect(await replay(strict, "--since", "2999-01-01")).toMatchObject(tally(0, "no judged delivery"));
    expect(await replay(strict, "--since", "03/04/2026")).toMatchObject({ status: 2, stdout: "" });
    expect(await versions("quarantine")).toEqual([]);
    expect((await smartrun("contract", "history", "lab")).stdout).toContain("No source called lab");
  });
});

describe("smartrun contract schemas", () => {
  it("shows a table's first columns, and then what changed", async () => {
    const { smartrun, deliver } = await running([{ source: "lab", tables: tableOf("string") }]);
    const schemas = async () => (await smartrun("contract", "schemas", "lab")).stdout;
    await deliver("lab/1/");
    await expect.poll(schemas).toMatch(/version 1 .*\n {2}id \(\w+\)\n {2}item \(string\)\n$/);
    await deliver("lab/2/", { "orders.csv": "id,item,price\n1,gloves,3\n" });
    await expect.poll(schemas).toMatch(/version 2 .*\n {2}added {4}price \(integer\)\n$/);
  });
});

describe("smartrun quarantine show", () => {
  it("prints failing values and where the rows are, but no value once the source is restricted", async () => {
    const contract = { source: "lab", tables: tableOf("integer") };
    const { smartrun, send, message, data } = await running([contract]);
    await send("lab/1/", ORDERS);
    const { delivery } = (await message("alerts")).data;
    const show = async (...more) => (await smartrun("quarantine", "show", delivery, ...more)).stdout;

    await expect.poll(show).toMatch(/column +item\n +count +1\n[\s\S]*line 2 +"gloves"/);
    const [{ rows }] = JSON.parse(await show("--json")).quarantine.failingRows;
    const mirrored = mirroredFile(path.join(data, "quarantine"), rows);
    expect(await show()).toContain(`rows    ${mirrored}`);
    await expect.poll(() => readFileSync(mirrored, "utf8")).toContain("gloves");

    await smartrun("contract", "publish", saved({ ...contract, classification: "restricted" }), "--reason", "PII");
    expect(await show()).toContain("values withheld");
    expect((await show()) + (await show("--json"))).not.toContain("gloves");
  });
});

describe("smartrun history", () => {
  it("shows a correction with before and after", async () => {
    const corrections = [{ name: "one-spelling", field: "site", map: { BER: "Berlin" } }];
    const { smartrun, upload, released } = await running([{ source: "lab", corrections }]);
    const manifest = JSON.stringify({ site: "BER", files: [{ path: "orders.csv" }] });
    await upload("lab/1/", { ...ORDERS, "manifest.json": manifest });
    await released("lab/1/manifest.json");
    expect((await smartrun("history", "lab/1/manifest.json")).stdout).toContain(
      'corrected site from "BER" to "Berlin", by rule one-spelling',
    );
  });
});
