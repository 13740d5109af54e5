// What each act does to the current contracts. The later act wins.
import { ContractError } from "../contract/sources.ts";
import type { Act, CurrentContracts, Standing } from "../ledger/items/contract-items.ts";

/** DynamoDB takes 400 KB in one item. */
const MAX_ITEM_BYTES = 380_000;
const DEPLOYMENTS_KEPT = 5;

export const NO_CONTRACTS: CurrentContracts = { acts: 0, sources: [], deployments: [] };

export interface Version {
  readonly source: string;
  readonly prefix: string;
  readonly version: string;
}

const overlap = (a: string, b: string) => a.startsWith(b) || b.startsWith(a);

/** Undefined where that version is published already. */
export function afterPublishing(before: CurrentContracts, published: Version, act: Act): CurrentContracts | undefined {
  const { source, prefix, version } = published;
  for (const { source: other, current } of before.sources) {
    if (other === source && current?.published && current.version === version) return undefined;
    if (other !== source && current && overlap(prefix, current.prefix)) {
      throw new ContractError(
        `The prefix "${prefix}" overlaps "${current.prefix}" of the source "${other}". Change one of the two.`,
      );
    }
  }
  const standings = standingsOf(before, [published]).map((standing) =>
    standing.source === source ? { ...standing, current: { version, prefix, published: true } } : standing,
  );
  return after(before, standings, act);
}

export function afterDeploying(
  before: CurrentContracts,
  { id, versions }: { readonly id: string; readonly versions: readonly Version[] },
  act: Act,
): CurrentContracts {
  const shipped = new Map(versions.map(({ source, ...rest }) => [source, { ...rest, published: false }]));
  const asShipped = (standing: Standing) => ({ ...standing, current: shipped.get(standing.source) ?? null });

  let standings = standingsOf(before, versions).map((standing): Standing => {
    const deployed = shipped.get(standing.source)?.version ?? null;
    const isLeftAlone = deployed === standing.deployed || (deployed === null && standing.current?.published);
    return { ...(isLeftAlone ? standing : asShipped(standing)), deployed };
  });
  // A published contract gives way to a deployed one that takes its prefix. Its source falls back to what is shipped
  // for it, which can displace another.
  for (let displaced = displacedIn(standings); displaced; displaced = displacedIn(standings)) {
    standings = standings.map((standing) => (standing === displaced ? asShipped(standing) : standing));
  }
  const deployments = [id, ...before.deployments.filter((other) => other !== id)].slice(0, DEPLOYMENTS_KEPT);
  return after({ ...before, deployments }, standings, act);
}

function displacedIn(standings: readonly Standing[]): Standing | undefined {
  const taken = standings.flatMap(({ current }) => (current && !current.published ? [current.prefix] : []));
  return standings.find(({ current }) => current?.published && taken.some((prefix) => overlap(prefix, current.prefix)));
}

/** Those that there are, in their places, and after them a blank one for each source that is new. */
function standingsOf({ sources }: CurrentContracts, versions: readonly Version[]): Standing[] {
  const known = new Set(sources.map(({ source }) => source));
  const added = versions.filter(({ source }) => !known.has(source));
  return [...sources, ...added.map(({ source }) => ({ source, sequence: 0, current: null, deployed: null }))];
}

function after(before: CurrentContracts, standings: readonly Standing[], act: Act): CurrentContracts {
  const changed = new Set(
    standings.filter(({ current }, index) => {
      const was = before.sources[index]?.current;
      return current?.version !== was?.version || current?.published !== was?.published;
    }),
  );
  const next = {
    acts: before.acts + 1,
    sources: standings.map((each) => (changed.has(each) ? { ...each, sequence: each.sequence + 1 } : each)),
    deployments: before.deployments,
    unwritten: { act, sources: [...changed].map(({ source }) => source) },
  };
  if (Buffer.byteLength(JSON.stringify(next)) <= MAX_ITEM_BYTES) return next;
  throw new ContractError(`One gate cannot hold contracts for ${standings.length} sources. Share them between gates.`);
}
