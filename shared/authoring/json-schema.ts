import { z } from "zod";
import { Contract } from "../contract/contract.ts";

/** The keys of a contract as they are written. It cannot say how keys bear on each other; `contract check` does. */
export function contractJsonSchema() {
  // Draft 7 is the one that every editor reads.
  return { ...z.toJSONSchema(Contract, { io: "input", target: "draft-7" }), title: "Smartrun contract" };
}
