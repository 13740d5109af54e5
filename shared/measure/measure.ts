import type { Measurement, Plan } from "./measurement.ts";
import { createPass } from "./pass.ts";

/** One pass in constant memory. An error of the stream passes through: it says nothing about the data. */
export async function measure(chunks: AsyncIterable<Uint8Array>, plan: Plan): Promise<Measurement> {
  const pass = await createPass(plan);
  for await (const chunk of chunks) pass.update(chunk);
  return pass.finish();
}
