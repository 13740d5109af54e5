import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** A folder with these files, for one test. */
export function folderOf(files) {
  const root = mkdtempSync(join(tmpdir(), "smartrun-cli-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

export function contentsOf(root) {
  const paths = readdirSync(root, { recursive: true }).filter((path) => statSync(join(root, path)).isFile());
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(root, path), "utf8")]));
}

/** What the embedded gate's data folder says of an S3 endpoint. */
export function gateFolderFor(s3, credentials) {
  return folderOf({
    "stack.json": JSON.stringify({ credentials, endpoints: { s3 }, buckets: { landing: "landing" } }),
  });
}
