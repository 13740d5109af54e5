import { CANARY } from "../../shared/contract/sources.ts";
import { type CanaryProgress, DeliveryList } from "../../shared/review/responses.ts";
import { ask } from "../review/ask.ts";
import { Canary } from "./canary.ts";
import { check, type Examination, eventually } from "./examination.ts";

const ALERT = "smartrun.delivery.quarantined";
const RELEASE = "smartrun.delivery.released";

export const DRILL_NAMES = ["duplicate", "late", "truncated"] as const;
export type DrillName = (typeof DRILL_NAMES)[number];

const DRILLS = { duplicate, late, truncated };

export async function runDrills(exam: Examination, names: readonly DrillName[]): Promise<void> {
  await Promise.all(
    names.map((name) => {
      const canary = Canary.named(exam.gate, name);
      const nextStep = `Read the log of settle, check the alerts queue's policy, and see: ${exam.command("history", canary.manifestKey)}`;
      return check(exam, name, () => DRILLS[name](canary, exam.timeoutMsOf(name)), nextStep);
    }),
  );
}

/** A run that was interrupted leaves its drills in quarantine. Says nothing where there are none. */
export async function mendEarlierDrills(exam: Examination): Promise<void> {
  const query = { source: CANARY.name, state: "quarantined" };
  const { deliveries } = await ask(exam.gate.review, DeliveryList, "/deliveries", query);
  const folders = new Set(deliveries.flatMap(({ manifest, folder }) => (manifest === null ? [] : [folder])));
  if (folders.size === 0) return;

  async function mendAll() {
    const timeoutMs = exam.timeoutMsOf("earlier-drills");
    await Promise.all([...folders].map((folder) => mend(new Canary(exam.gate, folder), timeoutMs)));
    return `Mended what earlier runs left in quarantine: ${[...folders].join(", ")}.`;
  }
  await check(exam, "earlier-drills", mendAll, `See: ${exam.command("quarantine", "list", "--source", CANARY.name)}`);
}

async function duplicate(canary: Canary, timeoutMs: number): Promise<string> {
  await canary.sendManifest();
  await canary.sendFile();
  await eventually(timeoutMs, () => accepted(canary, RELEASE));

  const [file, manifest] = [await canary.sendFile(), await canary.sendManifest()];
  await eventually(timeoutMs, async () => {
    requirePassedOver("file", file, await canary.fileProgress());
    requirePassedOver("manifest", manifest, await canary.manifestProgress());
  });
  const types = (await canary.messages()).map(({ type }) => type).join(", ");
  if (types !== RELEASE) throw new Error(`One release and no alert were due, but the gate sent ${types}.`);
  return "A delivery sent twice was released once, with no alert.";
}

function requirePassedOver(what: string, version: string, { versions }: CanaryProgress): void {
  const fate = versions.find((each) => each.version === version)?.fate ?? "unseen";
  if (fate !== "unchanged") throw new Error(`The second copy of the ${what} was not passed over: it is ${fate}.`);
}

async function late(canary: Canary, timeoutMs: number): Promise<string> {
  await canary.sendManifest();
  const alert = await alertThenMend(canary, timeoutMs, "file-missing", CANARY.contract.delivery.waitMs);
  return `A file missed its wait, and the alerts queue accepted ${alert}. It was released when it came.`;
}

async function truncated(canary: Canary, timeoutMs: number): Promise<string> {
  await canary.sendManifest();
  await canary.sendFile(canary.content.slice(0, canary.content.length / 2));
  const alert = await alertThenMend(canary, timeoutMs, "size-mismatch", 0);
  return `Half a file was quarantined, and the alerts queue accepted ${alert}. The whole one was released.`;
}

/** Gives the alert's id. The drill is mended whether or not its alert came. */
async function alertThenMend(canary: Canary, timeoutMs: number, code: string, waitMs: number): Promise<string> {
  const [alert] = await Promise.allSettled([eventually(waitMs + timeoutMs, () => accepted(canary, ALERT))]);
  const [mending] = await Promise.allSettled([mend(canary, timeoutMs)]);
  if (alert.status === "rejected") throw alert.reason;
  if (mending.status === "rejected") {
    throw new Error(`The alert came, but the right file did not mend it. ${mending.reason.message}`);
  }
  const codes = mending.value;
  if (!codes.includes(code)) throw new Error(`The alert came, but for ${codes.join(", ")} and not for ${code}.`);
  return alert.value;
}

/** Sends the right file, and sees it released with no incident left open. Gives the codes of what had been found. */
async function mend(canary: Canary, timeoutMs: number): Promise<string[]> {
  await canary.sendFile();
  return eventually(timeoutMs, async () => {
    await accepted(canary, RELEASE);
    await canary.verifyRelease();
    const failed = (await canary.history()).records.filter(({ outcome }) => outcome === "failed");
    for (const { id } of failed) {
      if ((await canary.revision(id)).incident?.state !== "closed") throw new Error(`The incident of ${id} is open.`);
    }
    return failed.flatMap(({ findings = [] }) => findings.map(({ code }) => code));
  });
}

async function accepted(canary: Canary, type: string): Promise<string> {
  const message = (await canary.messages()).find((sent) => sent.type === type);
  if (!message) throw new Error(`No ${type} message has been sent for ${canary.manifestKey}.`);
  return message.id;
}
