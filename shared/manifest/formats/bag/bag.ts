import { type Finding, failure } from "../../../rules/finding.ts";
import type { Claim } from "../../claim.ts";
import { invalidManifest, MAX_FILES } from "../../collect.ts";
import { MalformedError } from "../../document.ts";
import { claimAsRead, load, loadControlFiles } from "../../load.ts";
import { folderOf, nameOf } from "../../paths.ts";
import type { LoadedFile, ManifestContext, ManifestFile, Reading } from "../../reading.ts";
import { quoted } from "../../text.ts";
import { type Declaration, decodeTagFile, readDeclaration } from "./declaration.ts";
import { readInfo } from "./info.ts";
import { algorithmOfList, type BagList, PAYLOAD_FOLDER, readDigestList, readFetchList } from "./lists.ts";

const MAX_DECLARATION_MIB = 1;
const MAX_PROBLEMS = 20;

/** By path in composed Unicode, as RFC 8493 has names compared. */
type Claims = Map<string, Claim>;

/** BagIt, from 0.93 to RFC 8493. */
export async function readBag(file: ManifestFile, context: ManifestContext): Promise<Reading> {
  const declared = await load(file, MAX_DECLARATION_MIB);
  const declaration = readDeclaration(declared);
  const controls = await loadControlFiles(context);
  const payloadLists = listsNamed("manifest-", controls).map((list) => readDigestList(list, declaration, "payload"));
  const tagLists = listsNamed("tagmanifest-", controls).map((list) => readDigestList(list, declaration, "tags"));
  const fetchList = fetchListOf(controls, declaration);
  const infoFile = controls.get(Number(declaration.version) < 0.96 ? "package-info.txt" : "bag-info.txt");
  const info = infoFile && readInfo(infoFile, declaration);

  const lists = [...payloadLists, ...tagLists, ...(fetchList ? [fetchList] : [])];
  const problems = lists.flatMap(({ claims, findings }) => (claims.length === 0 ? findings : []));
  if (problems.length > 0) return { claims: [], findings: problems.slice(0, MAX_PROBLEMS), metadata: {} };
  if (payloadLists.length === 0) return awaitingPayloadList(file.path);

  const payload = merge(payloadLists);
  if (declaration.version === "1.0") for (const list of payloadLists) checkListsAll(list, payload);
  if (fetchList) addOrigins(payload, fetchList);
  const tags = merge(tagLists);
  const mismatches = [declared, ...controls.values()].flatMap((tagFile) => pinAsRead(tags, tagFile));
  return {
    claims: [...payload.values(), ...Array.from(tags.values(), (claim): Claim => ({ ...claim, role: "tag" }))],
    findings: [...mismatches, ...lists.flatMap(({ findings }) => findings)],
    metadata: info?.metadata ?? {},
    payload: { prefix: folderOf(file.path) + PAYLOAD_FOLDER, ...info?.totals },
  };
}

function listsNamed(start: string, controls: ReadonlyMap<string, LoadedFile>): LoadedFile[] {
  const byAlgorithm = new Map<string, LoadedFile>();
  for (const [name, file] of controls) {
    if (!name.startsWith(start)) continue;
    const twin = byAlgorithm.get(algorithmOfList(file));
    if (twin) throw new MalformedError(`${nameOf(twin.path)} is for the same algorithm`, undefined, file.path);
    byAlgorithm.set(algorithmOfList(file), file);
  }
  return [...byAlgorithm.values()];
}

/** Tools leave an empty `fetch.txt` in a bag that needs none. */
function fetchListOf(controls: ReadonlyMap<string, LoadedFile>, declaration: Declaration): BagList | undefined {
  const file = controls.get("fetch.txt");
  return file && /\S/.test(decodeTagFile(file, declaration)) ? readFetchList(file, declaration) : undefined;
}

function merge(lists: readonly BagList[]): Claims {
  const merged: Claims = new Map();
  for (const { claims } of lists) {
    for (const claim of claims) {
      const earlier = merged.get(claim.path.normalize()) ?? claim;
      merged.set(claim.path.normalize(), { ...earlier, digests: { ...earlier.digests, ...claim.digests } });
    }
    if (merged.size > MAX_FILES) throw new MalformedError("the bag lists more than 500,000 files; split the delivery");
  }
  return merged;
}

/** Before 1.0, it was enough for a file to be in one manifest. */
function checkListsAll(list: BagList, payload: Claims): void {
  const listed = new Set(list.claims.map(({ path }) => path.normalize()));
  for (const path of payload.keys()) {
    if (listed.has(path)) continue;
    const cause = `it leaves out ${quoted(path)}, and in BagIt 1.0 every manifest lists every payload file`;
    throw new MalformedError(cause, undefined, list.path);
  }
}

function addOrigins(payload: Claims, fetchList: BagList): void {
  for (const { path, sourceUrl, size } of fetchList.claims) {
    const claim = payload.get(path.normalize());
    if (!claim) throw new MalformedError(`it lists ${quoted(path)}, and no manifest does`, undefined, fetchList.path);
    payload.set(path.normalize(), { ...claim, sourceUrl, ...(size !== undefined && { size }) });
  }
}

/** A claim has room for one SHA-256, which is that of the bytes read. So a tag manifest's is compared here. */
function pinAsRead(tags: Claims, tagFile: LoadedFile): Finding[] {
  const { path: file, digests } = claimAsRead(tagFile, "tag");
  const listed = tags.get(file.normalize())?.digests;
  tags.set(file.normalize(), { path: file, digests: { ...listed, ...digests } });
  const [expected, actual] = [listed?.sha256, digests.sha256];
  if (expected === undefined || expected === actual) return [];
  const message = `The SHA-256 digest of ${file} is not the one that the tag manifest lists.`;
  const nextStep = "Ask the producer to send the file again, or to make the bag again if it was edited.";
  return [failure("digest-mismatch", { file, expected, actual, message, nextStep })];
}

function awaitingPayloadList(path: string): Reading {
  const finding = invalidManifest(path, "the bag has no payload manifest, such as manifest-sha256.txt");
  return { claims: [], findings: [finding], metadata: {}, incomplete: true };
}
