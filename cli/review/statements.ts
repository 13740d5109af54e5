// Parsers for the options that say who acts, and why.
import { InvalidArgumentError } from "commander";
import type { z } from "zod";
import { ActorName, Reason } from "../../shared/registry/deployment.ts";

const parserOf = (schema: z.ZodString) => (text: string) => {
  const parsed = schema.safeParse(text);
  if (parsed.success) return parsed.data;
  throw new InvalidArgumentError(`It ${parsed.error.issues.map(({ message }) => message).join(" and ")}.`);
};

export const parseName = parserOf(ActorName);
export const parseReason = parserOf(Reason);
