import type { Source } from "../../shared/contract/sources.ts";
import { sourceIn } from "../verify/contract-option.ts";

export function contractIn(file: string): Source {
  const source = sourceIn(file);
  if (!source) throw new Error(`${file} was read, and gave no source.`);
  return source;
}
