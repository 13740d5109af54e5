import { Contract } from "../../shared/contract/contract.ts";
import { UsageError } from "../io.ts";

export function checkSourceFlag(source: string | undefined): void {
  const [issue] = source === undefined ? [] : (Contract.safeParse({ source }).error?.issues ?? []);
  if (issue) throw new UsageError(`--source ${issue.message}.`);
}
