import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { UsageError } from "../io.ts";
import type { Connection } from "./connection.ts";
import { shellWord } from "./shell-word.ts";

/** The token is sent to this machine and no other, whatever the file says. */
const StackFile = z.object({
  endpoints: z.object({ console: z.url({ protocol: /^http$/, hostname: /^(127\.0\.0\.1|localhost|\[::1\])$/ }) }),
});

export async function localConnection(folder: string): Promise<Connection> {
  const start = `smartrun local --data ${shellWord(folder)}`;
  const notRunning = `No gate is running in ${folder}. Start one with: ${start}`;

  async function read<T>(name: string, parse: (text: string) => T): Promise<T> {
    const path = join(folder, name);
    const text = await readFile(path, "utf8").catch((error: NodeJS.ErrnoException) => {
      const absent = error.code === "ENOENT" || error.code === "ENOTDIR";
      throw new UsageError(absent ? notRunning : `${path} cannot be read (${error.code}). Check its permissions.`);
    });
    try {
      return parse(text);
    } catch (cause) {
      throw new UsageError(`${path} is not as the gate writes it. Start the gate again with: ${start}`, { cause });
    }
  }

  const { endpoints } = await read("stack.json", (text) => StackFile.parse(JSON.parse(text)));
  const token = await read("token", (text) =>
    z
      .string()
      .regex(/^[!-~]+$/)
      .parse(text.trim()),
  );
  return {
    baseUrl: new URL(endpoints.console).origin,
    headersFor: async () => ({ authorization: `Bearer ${token}` }),
    whenUnreachable: notRunning,
    whenRefused: `The gate at ${endpoints.console} refused the token in ${folder}. It may be another gate; start this one with: ${start}`,
  };
}
