import pMap, { pMapSkip } from "p-map";

/**
 * Maps with bounded concurrency. After a failure nothing new is begun, and the error is thrown only once all
 * that was begun has ended: whoever gives up a lease must have no call still running.
 */
export async function inParallel<Input, Output>(
  inputs: readonly Input[],
  concurrency: number,
  work: (input: Input, index: number) => Promise<Output>,
): Promise<Output[]> {
  const errors: unknown[] = [];
  const outputs: Output[] = [];
  await pMap(
    inputs,
    async (input, index) => {
      try {
        if (errors.length === 0) outputs[index] = await work(input, index);
      } catch (error) {
        errors.push(error);
      }
      return pMapSkip;
    },
    { concurrency },
  );
  if (errors.length > 0) throw errors[0];
  return outputs;
}
