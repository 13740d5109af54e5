import { z } from "zod";

/** Lies beside each function's bundle: contracts would not fit in Lambda's 4 KB of environment. */
export const SHIPPED_CONTRACTS_FILE = "contracts.json";

export const ShippedContracts = z.array(z.object({ name: z.string(), text: z.string() }));
export type ShippedContracts = z.infer<typeof ShippedContracts>;
