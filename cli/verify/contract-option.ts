import { loadContracts, type Source } from "../../shared/contract/sources.ts";
import { readContractFile } from "../../shared/storage/contract-files.ts";

/** The source whose contract `--contract` names. */
export function sourceIn(file: string | undefined): Source | undefined {
  // Nothing is fetched here, so a contract for the embedded gate is as good as any.
  return file === undefined ? undefined : loadContracts([readContractFile(file)], { allowLoopback: true })[0];
}
