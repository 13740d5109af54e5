// Stands in for Lambda's runtime: one event on each line of stdin, and one answer for each on a pipe.
import { createWriteStream } from "node:fs";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [runtime, handlerName, timeoutSeconds, answerPipe] = process.argv.slice(2);
if (runtime !== `nodejs${Number.parseInt(process.versions.node, 10)}.x`) {
  throw new Error(`The function asks for ${runtime}, and this is Node ${process.version}. See .ci/install-tools.`);
}

const [file, exported] = handlerName.split(".");
const { [exported]: handler } = await import(pathToFileURL(`${file}.mjs`));
const answers = createWriteStream("", { fd: Number(answerPipe) });

async function answerTo(event) {
  const deadline = Date.now() + timeoutSeconds * 1000;
  try {
    return { failed: false, payload: await handler(event, { getRemainingTimeInMillis: () => deadline - Date.now() }) };
  } catch (error) {
    console.error(error);
    return { failed: true, payload: { errorType: error.name, errorMessage: error.message } };
  }
}

const events = createInterface({ input: process.stdin }).on("close", () => process.exit());
for await (const line of events) answers.write(`${JSON.stringify(await answerTo(JSON.parse(line)))}\n`);
