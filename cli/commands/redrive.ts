import { type Command, Option } from "commander";
import { QUEUE_NAMES, type QueueName } from "../../shared/messaging/messenger.ts";
import { type Io, UsageError } from "../io.ts";
import { type GateOptions, gateCommand, suggestion } from "../review/gate-options.ts";

const EXAMPLES = `
Examples:
  smartrun redrive --dry-run
  smartrun redrive --queue arrivals --stack Smartrun --yes

Mend the cause first: a message that fails again goes back to its dead-letter queue.`;

interface RedriveOptions extends GateOptions {
  readonly queue?: QueueName;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

interface Row {
  readonly queue: QueueName;
  readonly waiting: number;
  replayed: number;
}

export function redriveCommand(io: Io): Command {
  return gateCommand("redrive")
    .description("Replay dead letters to the queues that they came from")
    .addOption(new Option("--queue <name>", "only this queue's dead letters").choices(QUEUE_NAMES))
    .option("--dry-run", "only count them")
    .option("--yes", "do not ask first")
    .addHelpText("after", EXAMPLES)
    .action((options: RedriveOptions) => redrive(options, io));
}

async function redrive(options: RedriveOptions, io: Io): Promise<void> {
  // Imported late, so that other commands do not load the SDK.
  const { operatedGate } = await import("../operate/operated-gate.ts");
  const { countDeadLetters, replayDeadLetters } = await import("../operate/dead-letters.ts");
  const gate = await operatedGate(options);
  const advice = `Check the gate with: ${suggestion(["doctor"], options)}`;

  const rows: Row[] = [];
  for (const queue of options.queue ? [options.queue] : QUEUE_NAMES) {
    const waiting = await countDeadLetters(gate, queue).catch((cause: unknown) => {
      throw new UsageError(`The dead letters of ${queue} could not be counted: ${cause}\n${advice}`, { cause });
    });
    rows.push({ queue, waiting, replayed: 0 });
  }
  const held = rows.filter(({ waiting }) => waiting > 0);

  if (held.length > 0 && !options.dryRun) {
    if (!options.yes) await confirm(held, io);
    for (const row of held) {
      try {
        for await (const count of replayDeadLetters(gate, row.queue, row.waiting)) row.replayed += count;
      } catch (cause) {
        const outcome = `No message is lost, but one may come twice.\n${held.map(replayedText).join("\n")}`;
        throw new UsageError(`The replay to ${row.queue} broke off: ${cause}\n${outcome}\n${advice}`, { cause });
      }
    }
  }

  if (options.json) io.json({ dryRun: options.dryRun ?? false, queues: rows });
  else if (held.length === 0) io.out("No dead letter is waiting.");
  else for (const row of held) io.out(options.dryRun ? `${row.queue}: ${row.waiting} waiting` : replayedText(row));
  if (!options.dryRun && held.some(({ waiting, replayed }) => replayed < waiting)) {
    io.err("Some could not be received: SQS counts late, and hides what was just read. Try again in a minute.");
    io.setExitCode(2);
  }
}

const replayedText = ({ queue, waiting, replayed }: Row) => `${queue}: ${replayed} of ${waiting} replayed`;

async function confirm(rows: readonly Row[], io: Io): Promise<void> {
  const what = rows.map(({ queue, waiting }) => `${waiting} to ${queue}`).join(", ");
  if (await io.confirm(`Replay dead letters: ${what}?`)) return;
  throw new UsageError(`Nothing was replayed. To replay ${what} without being asked, add --yes.`);
}
