import { type ManifestFile, readManifest } from "../../shared/manifest/manifest.ts";
import { quoted } from "../../shared/manifest/text.ts";
import { locate } from "../../shared/rules/locate.ts";
import { NO_CONTRACT } from "../../shared/verify/verify.ts";
import { UsageError } from "../io.ts";
import type { MeasuredFile } from "./manifest-text.ts";

/** No format can hold every name, and each has limits. So a manifest is read as the gate would before it is written. */
export async function requireReadable(
  manifest: string,
  texts: Readonly<Record<string, string>>,
  files: readonly MeasuredFile[],
): Promise<void> {
  const fileOf = (path: string): ManifestFile => {
    const bytes = Buffer.from(texts[path] ?? "");
    return {
      path,
      size: bytes.length,
      async *read() {
        yield bytes;
      },
    };
  };
  const controlFiles = Object.keys(texts).filter((name) => name !== manifest);
  const { claims, findings } = await readManifest(fileOf(manifest), {
    contract: NO_CONTRACT,
    controlFiles: async () => controlFiles.map(fileOf),
    async *objects() {},
  });

  const paths = new Set(files.map(({ path }) => path));
  const places = claims.map((claim) => locate(claim, (path) => paths.has(path)));
  const error = findings.concat(places.flatMap((place) => place.findings)).find(({ severity }) => severity === "error");
  if (error) throw new UsageError(`Nothing was written, since it would be refused: ${error.message}`);
  const listed = new Set(places.map(({ claim }) => claim.path));
  const lost = files.find(({ path }) => !listed.has(path));
  if (lost) throw unlistable(lost.path);
}

export function unlistable(path: string): UsageError {
  return new UsageError(
    `This format cannot hold the name ${quoted(path)}. Rename the file, or choose another --format.`,
  );
}
