import type { Contract } from "../../contract/contract.ts";
import { problemsIn } from "../../contract/problems.ts";
import { schemaProblems } from "../../contract/schema-problems.ts";
import { PackageSchema, type Schema } from "../../contract/table-schema.ts";
import { encodingNamed } from "../../rows/text/transcoder.ts";
import { tableFor } from "../../rules/table-for.ts";
import { PACKED_ENDING, type TableFormat, tableFormatOf } from "../../table/counting.ts";
import { isMapping } from "../document.ts";
import type { Fields } from "../fields.ts";
import type { Entry } from "../format.ts";
import type { ManifestSchemas } from "../schemas.ts";
import { quoted } from "../text.ts";

type Own = ManifestSchemas[string];

/** Files of these kinds can have a schema too, but their rows cannot be read. */
const OTHER_FORMAT = /(^|\.)(xlsx?|ods|json|geojson|ya?ml|xml|html?|sqlite|db|sav|avro|orc)$/i;

/** Gathers the schemas of a data package's resources, under their names. */
export class PackageSchemas {
  readonly #contract: Contract;
  readonly #tables = new Map<string, Own & { line: number }>();
  readonly #paths = new Set<string>();

  constructor(contract: Contract) {
    this.#contract = contract;
  }

  /** Gives the key of the resource's schema, or says why its rows go unchecked. `paths` start at the source's prefix. */
  read(resource: Fields, paths: readonly string[], line: number): { table?: string; unchecked?: string } {
    const written = resource.take("schema");
    const [path] = paths;
    if (written === undefined || path === undefined) return {};
    if (paths.every((each) => tableFor(each, this.#contract)?.schema)) return {};
    const skipped = (why: string) => ({ unchecked: `${quoted(path)} was not held to its schema, as ${why}` });
    if (typeof written === "string") return skipped("that is in another file, and not in the resource itself");
    if (saysNothing(written)) return {};

    const schema = this.#parse(resource, written);
    const format = formatOf(path, resource.take("format"));
    if (paths.length > 1) return skipped("the resource is split over several files");
    if (!format) return skipped("it is not delimited text, JSON Lines or Parquet");
    if (this.#paths.has(path)) return skipped("an earlier resource has given it another");
    if (typeof resource.take("dialect") === "string") return skipped("its dialect is in another file");

    const encoding = resource.text("encoding") || undefined;
    if (encoding && !encodingNamed(encoding))
      resource.refuse("encoding", `the encoding ${quoted(encoding)} is not known`);
    const name = resource.take("name");
    const table =
      typeof name === "string" && name !== "" && !this.#tables.has(name) ? name : `#${this.#tables.size + 1}`;
    this.#tables.set(table, { schema, format, encoding, referred: [], line });
    this.#paths.add(path);
    return { table };
  }

  #parse(resource: Fields, written: unknown): Schema {
    const parsed = PackageSchema.safeParse(written);
    const [fault] = parsed.success ? [] : problemsIn(parsed.error, "it");
    if (!parsed.success) resource.refuse("schema", `a schema is not valid: ${fault?.cause}`, fault?.path);
    const [problem] = schemaProblems(parsed.data, this.#contract.dates.order, () => undefined);
    if (problem) resource.refuse("schema", `a schema's "${String(problem.path[0])}" ${problem.cause}`, problem.path);
    return parsed.data;
  }

  /** Once every resource is read: ties each foreign key to its table, and drops those that lead to none. */
  *link(): Iterable<Entry> {
    for (const [name, { schema, line }] of this.#tables) {
      const keys = schema.foreignKeys;
      schema.foreignKeys = [];
      for (const key of keys) {
        const { resource, fields } = key.reference;
        const target = this.#tables.get(resource);
        const subject = `a foreign key of ${quoted(name)} refers to ${quoted(resource)}`;
        const stranger = target && fields.find((field) => !target.schema.fields.some((each) => each.name === field));
        if (resource !== "" && !target) {
          yield {
            kind: "unchecked",
            line,
            cause: `${subject}, which is no file held to a schema of the package, so it was not checked`,
          };
        } else if (stranger !== undefined) {
          yield { kind: "problem", line, cause: `${subject}, which has no field ${quoted(stranger)}` };
        } else {
          schema.foreignKeys.push(key);
          target?.referred.push(fields);
        }
      }
    }
  }

  all(): ManifestSchemas | undefined {
    if (this.#tables.size === 0) return undefined;
    return Object.fromEntries(Array.from(this.#tables, ([name, { line: _, ...own }]) => [name, own]));
  }
}

/** Some tools write a schema with nothing in it for a resource that is no table. */
function saysNothing(schema: unknown): boolean {
  if (!isMapping(schema)) return false;
  return Object.keys(schema).length === 0 || (Array.isArray(schema.fields) && schema.fields.length === 0);
}

function formatOf(path: string, stated: unknown): TableFormat | undefined {
  const named = tableFormatOf(path);
  if (named !== "unnamed") return named;
  const label = typeof stated === "string" ? stated : "";
  const labelled = tableFormatOf(`.${label}`);
  if (labelled !== "unnamed") return labelled;
  return OTHER_FORMAT.test(label) || OTHER_FORMAT.test(path.replace(PACKED_ENDING, "")) ? undefined : "unnamed";
}
