import { Chance } from "./chance.ts";
import { Cloud } from "./cloud.ts";
import { planNight } from "./episodes.ts";
import { Oracle } from "./oracle.ts";
import { Producer } from "./producer.ts";
import { HOUR, SECOND, Timeline } from "./timeline.ts";
import { Watcher } from "./watcher.ts";

const STORM_MS = 4 * HOUR;
const CALM_MS = 8 * HOUR;

/** One to three nights of uploads and faults against the real steps. The seed fixes all of it. */
export async function simulate(seed: number, print?: (line: string) => void) {
  const timeline = new Timeline(print);
  // Apart, so that a change to the steps leaves a seed's workload as it was.
  const [chance, schedule] = [new Chance(`workload ${seed}`), new Chance(`schedule ${seed}`)];
  const cloud = new Cloud(timeline, schedule);
  const producer = new Producer(cloud, chance);
  const watcher = new Watcher(cloud, producer);
  const oracle = new Oracle(cloud, producer, watcher);
  cloud.watcher = watcher;

  const nights = chance.between(1, 3);
  for (let day = 1; day <= nights && !timeline.violation; day++) {
    cloud.faults.storming = true;
    const world = { chance, producer, timeline, faultless: !cloud.faults.any };
    const expectations = producer.feeds.map((feed) => planNight(feed, day, world));
    if (cloud.faults.strikes("whole gate restarted"))
      timeline.after(SECOND + schedule.upTo(STORM_MS), () => cloud.restart());
    await timeline.runUntil(timeline.now + STORM_MS);
    cloud.faults.storming = false;
    await timeline.runUntil(timeline.now + CALM_MS);
    if (!timeline.violation) oracle.check(expectations);
  }
  for (const { id, type } of watcher.messages.values()) {
    if (!type.endsWith("stuck")) continue;
    timeline.count("outcome: stuck alert");
    timeline.require(cloud.faults.any, 3, () => `${id} was sent, and nothing had gone wrong`);
  }
  return { violation: timeline.violation, counts: timeline.counts };
}
