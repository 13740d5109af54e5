import { inParallel } from "../async/in-parallel.ts";
import { claimIndex, diagnose } from "../diagnosis/diagnose.ts";
import type { Claim } from "../manifest/claim.ts";
import { countFor } from "../measure/measurement.ts";
import { type Finding, verdictOf } from "../rules/finding.ts";
import { judgeFile, type Observation } from "../rules/judge-file.ts";
import { locate, nearMisses } from "../rules/locate.ts";
import type { Delivery, Survey } from "./deliveries.ts";
import { UnreadableError } from "./file-tree.ts";
import type { Inventory } from "./inventory.ts";
import { observe } from "./observe.ts";
import type { Progress } from "./progress.ts";
import type { DeliveryReport, FileReport } from "./report.ts";
import { judgeWholePayload } from "./unlisted.ts";

interface Judged {
  readonly claim: Claim;
  readonly observation: Observation;
  findings: Finding[];
}

/** Settles which file each claim means. */
export function located(delivery: Delivery, inventory: Inventory): Delivery {
  const places = delivery.claims.map((claim) => locate(claim, inventory.has));
  const findings = delivery.findings.concat(places.flatMap((place) => place.findings));
  return { ...delivery, claims: places.map(({ claim }) => claim), findings };
}

/** Measures the files that located deliveries list, and holds each to its claims. */
export async function judgeDeliveries(
  surveyed: Survey,
  deliveries: readonly Delivery[],
  progress: Progress,
): Promise<DeliveryReport[]> {
  const { inventory } = surveyed;
  const everyClaim = deliveries.flatMap(({ claims }) => claims);
  const observations = await observe(inventory, everyClaim, progress);
  // A file that has a claim of its own is not what another claim meant.
  const withNearMiss = nearMisses(inventory.paths.filter((path) => !observations.has(path)));

  const reports: DeliveryReport[] = [];
  for (const delivery of deliveries) {
    const judged = delivery.claims.map((claim): Judged => {
      const observation = observations.get(claim.path) ?? { kind: "absent" };
      return { claim, observation, findings: judgeFile(claim, observation).map(withNearMiss) };
    });
    await addDiagnoses(judged, inventory);
    const findings = judged
      .flatMap((file) => file.findings)
      .concat(delivery.findings, await judgeWholePayload(surveyed, delivery));
    const controlFiles = judged.filter(({ claim }) => claim.role !== undefined).map(fileReport);
    reports.push({
      manifest: delivery.manifest,
      verdict: verdictOf(findings),
      files: judged.filter(({ claim }) => claim.role === undefined).map(fileReport),
      ...(controlFiles.length > 0 && { controlFiles }),
      findings,
    });
  }
  return reports;
}

async function addDiagnoses(judged: readonly Judged[], inventory: Inventory): Promise<void> {
  const failing = judged.filter(({ findings }) => verdictOf(findings) === "fail");
  if (failing.length === 0) return;
  const claimedBy = claimIndex(judged.map(({ claim }) => claim));

  await inParallel(failing, inventory.concurrency, async (each) => {
    const { claim, observation } = each;
    if (observation.kind !== "measured") return;
    try {
      const read = (await inventory.file(claim.path))?.read;
      each.findings = await diagnose(each.findings, { claim, measurement: observation.measurement, read, claimedBy });
    } catch (error) {
      // The file has failed, and stays so; only the cause is lost with it.
      if (!(error instanceof UnreadableError)) throw error;
    }
  });
}

function fileReport({ claim, observation, findings }: Judged): FileReport {
  const report = { path: claim.path, verdict: verdictOf(findings) };
  if (observation.kind !== "measured") return report;
  const { size, digests } = observation.measurement;
  const count = countFor(claim, observation.measurement);
  return { ...report, size, digests, ...(count && "records" in count ? count : {}) };
}
