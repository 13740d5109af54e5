import { z } from "zod";
import { ManifestSettings } from "./manifest-settings.ts";
import { Refetch } from "./refetch.ts";
import { section } from "./section.ts";
import { duration, globs, text } from "./units.ts";

/** Where receipts are kept in the verified bucket, and so the one folder that no source can have. */
export const RECEIPTS_PREFIX = "_receipts/";

function oneOf<const Values extends readonly string[]>(...values: Values) {
  return z.enum(values, { error: `must be one of ${values.join(", ")}` });
}

const SourceName = text
  .refine((name) => `${name}/` !== RECEIPTS_PREFIX, { error: "cannot be _receipts, which is reserved", abort: true })
  .regex(
    /^[a-z0-9][\w.-]{0,63}$/i,
    "must be up to 64 letters, digits, dots, hyphens or underscores, and start with a letter or digit",
  );

const Prefix = text
  .transform((prefix) => prefix.replace(/\/?$/, "/"))
  .refine(
    (prefix) => !/(^|\/)\.{0,2}\/|[\\*\p{Cc}]/u.test(prefix),
    'must be a folder of the bucket, such as lab/ or partners/acme/, with no leading slash, "..", "//" or wildcard',
  )
  .refine((prefix) => !prefix.startsWith(RECEIPTS_PREFIX), "cannot be under _receipts/, which is reserved");

const Delivery = section({
  wait: duration("1ms", "30d").prefault("1h"),
  /** How long a manifest of several files, or a batch, must be unchanged before it is judged. */
  quiet: duration("0s", "1h").prefault("10s"),
  /** What happens in the verified bucket to files that a new revision no longer lists. */
  dropped: oneOf("keep", "withdraw").default("keep"),
}).transform(({ wait, quiet, dropped }) => ({ waitMs: wait, quietMs: quiet, dropped }));

/** A source's contract, from the keys that its file has to the values that the engine uses. */
export const Contract = section({
  source: SourceName,
  prefix: Prefix.optional(),
  owner: section({ team: text.optional(), contact: text.optional() }).optional(),
  domain: text.optional(),
  classification: oneOf("public", "internal", "confidential", "restricted").optional(),
  delivery: Delivery.prefault({}),
  manifest: ManifestSettings.prefault({}),
  ignore: globs.default([]),
  refetch: Refetch.optional(),
}).transform((contract) => ({ ...contract, prefix: contract.prefix ?? `${contract.source}/` }));
export type Contract = z.output<typeof Contract>;

const DEFAULTS = { delivery: Delivery.parse({}), manifest: ManifestSettings.parse({}), ignore: [] };

/** What holds for a source that has no contract. */
export function defaultContract(source: string, prefix: string): Contract {
  return { source, prefix, ...DEFAULTS };
}
