import { type S3Client, S3ServiceException } from "@aws-sdk/client-s3";
import { z } from "zod";
import { connectionTo } from "../../local/connection.ts";
import { createS3Client } from "../../shared/storage/s3-client.ts";
import { UsageError } from "../io.ts";
import { chosenGate, type GateOptions } from "../review/gate-options.ts";
import { LoopbackUrl, notRunning, readGateFile } from "../review/local-connection.ts";

const StackFile = z.object({
  credentials: z.object({ accessKeyId: z.string(), secretAccessKey: z.string() }),
  endpoints: z.object({ s3: LoopbackUrl }),
  buckets: z.object({ landing: z.string() }),
});

const readStack = (folder: string) => readGateFile(folder, "stack.json", (text) => StackFile.parse(JSON.parse(text)));

export interface S3Access {
  readonly client: S3Client;
  /** A failed call as the user should read it. `failed` is a clause that says what could not be done. */
  explain(error: unknown, failed: string): UsageError;
}

/** The embedded gate's endpoint where its folder is given; otherwise S3, as the AWS SDK finds it. */
export async function s3Access(folder: string | undefined): Promise<S3Access> {
  if (folder === undefined) {
    const client = createS3Client({ followRegionRedirects: true });
    return { client, explain: explainer(() => "Check the URL, your network, your AWS credentials and AWS_REGION.") };
  }
  const { endpoints, credentials, buckets } = await readStack(folder);
  const nextStep = (error: unknown) =>
    error instanceof S3ServiceException ? `The gate's landing bucket is ${buckets.landing}.` : notRunning(folder);
  return { client: createS3Client(connectionTo(endpoints.s3, credentials)), explain: explainer(nextStep) };
}

export async function landingBucket(options: GateOptions): Promise<{ access: S3Access; bucket: string }> {
  const gate = chosenGate(options);
  if ("folder" in gate) {
    return { access: await s3Access(gate.folder), bucket: (await readStack(gate.folder)).buckets.landing };
  }
  const { CloudFormationClient } = await import("@aws-sdk/client-cloudformation");
  const { stackOutputs } = await import("../review/stack-outputs.ts");
  const output = await stackOutputs(new CloudFormationClient(), gate.stack);
  return { access: await s3Access(undefined), bucket: output("LandingBucket") };
}

function explainer(nextStep: (error: unknown) => string): S3Access["explain"] {
  return (cause, failed) => new UsageError(`${failed}: ${causeOf(cause)}.\n${nextStep(cause)}`, { cause });
}

function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const message = error.message.replace(/\.$/, "") || error.name;
  return error instanceof S3ServiceException
    ? `S3 answered ${error.$metadata.httpStatusCode} ${error.name} (${message})`
    : message;
}
