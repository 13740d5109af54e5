import { collectClaims, invalidManifest } from "./collect.ts";
import { MalformedError } from "./document.ts";
import type { ManifestFormat } from "./format.ts";
import { checksumList } from "./formats/checksum-list.ts";
import { dataPackageJson, dataPackageYaml } from "./formats/data-package.ts";
import { native } from "./formats/native.ts";
import { TEXT_FORMATS } from "./formats/text-formats.ts";
import { nameOf } from "./paths.ts";
import type { Manifest, ManifestContext, ManifestFile } from "./reading.ts";
import { decodeText } from "./text.ts";

const MIB = 1024 * 1024;
const MAX_BYTES = 64 * MIB;
const FORMATS: readonly ManifestFormat[] = [native, dataPackageJson, dataPackageYaml, ...TEXT_FORMATS];

export { type DescribedObject, type Manifest, type ManifestContext, type ManifestFile, Payload } from "./reading.ts";

/** Whatever is wrong with the content is a finding. An error of `file.read` passes through. */
export async function readManifest(file: ManifestFile, { contract }: ManifestContext): Promise<Manifest> {
  const name = nameOf(file.path);
  const format = formatOf(name);
  const refuse = (cause: string, line?: number): Manifest => ({
    format: format.name,
    claims: [],
    findings: [invalidManifest(file.path, cause, line)],
    metadata: {},
  });

  const maxBytes = format.maxBytes ?? MAX_BYTES;
  const content = file.size > maxBytes ? undefined : await readUpTo(file, maxBytes);
  if (!content)
    return refuse(`it is larger than the ${maxBytes / MIB} MiB that such a manifest may be; split the delivery`);
  const text = decodeText(content);
  if (!/\S/.test(text)) return refuse("it is empty");

  try {
    const { metadata, entries } = format.read(text, name, contract);
    return { format: format.name, ...collectClaims(file.path, entries), metadata };
  } catch (error) {
    if (error instanceof MalformedError) return refuse(error.message, error.place?.line);
    throw error;
  }
}

/** A user may point to a manifest whose name no format knows. */
function formatOf(name: string): ManifestFormat {
  const known = FORMATS.find((format) => format.recognises(name));
  if (known) return known;
  if (/\.ya?ml$/i.test(name)) return dataPackageYaml;
  if (/\.json$/i.test(name)) return /package/i.test(name) ? dataPackageJson : native;
  return checksumList;
}

async function readUpTo(file: ManifestFile, maxBytes: number): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of file.read()) {
    size += chunk.length;
    if (size > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
