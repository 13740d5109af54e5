import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, it, onTestFinished } from "vitest";
import { folderTree } from "../../cli/verify/folder-tree.ts";
import { verifyTree } from "../../shared/verify/verify.ts";
import { bytesOf } from "./read.ts";

const md5 = (content) => createHash("md5").update(content).digest("base64");

async function findingsOf(files) {
  const folder = mkdtempSync(join(tmpdir(), "smartrun-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytesOf(content));
  }
  const { deliveries } = await verifyTree(folderTree(folder), { now: Date.now() });
  return deliveries.flatMap(({ findings }) => findings).filter(({ code }) => code !== "digest-unclaimed");
}

it.each([
  ["with a header", "t_0000_part_00", "id|name\n1|Ana\n", 2],
  ["with none", "t_0000_part_00", "1|Ana\n2|Bo\n3|Cy\n", 3],
  ["with a lone quote", "t_0000_part_00", '1|5" disk\n2|Bo\n', 2],
  ["in gzip", "t_0000_part_00.csv.gz", gzipSync('id,note\n1,"a\nb"\n'), 2],
  ["of one JSON row", "t_0000_part_00.json", '{"id":1,"note":"a,"}\n', 1],
  ["with no rows", "t_0000_part_00", "", 0],
])("counts a Redshift file %s as Redshift does", async (_, name, content, records) => {
  const unload = (record_count) => ({
    [name]: content,
    t_manifest: { entries: [{ url: `s3://b/x/${name}`, meta: { content_length: content.length, record_count } }] },
  });
  expect(await findingsOf(unload(records))).toEqual([]);
  expect(await findingsOf(unload(records + 1))).toMatchObject([{ code: "record-count-mismatch" }]);
});

it.each([0, 1, 3])("passes an incremental DynamoDB export of %i items", async (itemCount) => {
  const data = gzipSync('{"Item":{"id":{"S":"a, \\"b"}}}\n'.repeat(itemCount));
  const list = JSON.stringify({ itemCount, md5Checksum: md5(data), dataFileS3Key: "p/AWSDynamoDB/data/a.json.gz" });
  const findings = await findingsOf({
    "data/a.json.gz": data,
    "01/_started": "",
    "01/manifest-files.json": list,
    "01/manifest-files.md5": md5(list),
    "01/manifest-summary.json": { manifestFilesS3Key: "p/AWSDynamoDB/01/manifest-files.json", itemCount },
  });
  expect(findings).toEqual([]);
});
