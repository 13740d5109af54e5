import type { Measurement, Plan } from "./measurement.ts";
import { createPass } from "./pass.ts";

/**
 * One pass in bounded memory. An error of the stream passes through: it says nothing about the data.
 * `size`, where it is known, narrows down a composite checksum's part size and where a Parquet footer can start.
 */
export async function measure(chunks: AsyncIterable<Uint8Array>, plan: Plan, size?: number): Promise<Measurement> {
  const pass = await createPass(plan, size);
  for await (const chunk of chunks) await pass.update(chunk);
  return pass.finish();
}
