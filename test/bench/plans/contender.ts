import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ForgeRig, RigPull, RigRepo } from '../../support/forge/index.js';
import { changeOf } from './workload.js';

const POLL_MS = 4;
const GIVE_UP_MS = 300_000;
/** Lets a server finish what follows a plan or a close, so that it slows nobody else. */
const SETTLE_MS = 1500;

export interface Contender {
  /** Opens one pull for each list of projects, at once. Null stands for a pull whose plan failed. */
  time(pulls: number[][]): Promise<(number | null)[]>;
}

/** A server that plans the pulls of one repository on a forge of its own. */
export class Served implements Contender {
  constructor(
    private readonly rig: ForgeRig,
    private readonly repo: RigRepo,
    private readonly dataDir: string,
  ) {}

  async time(changes: number[][]) {
    const { pulls, times } = await this.plan(changes);
    for (const pull of pulls) await pull.close();
    await sleep(SETTLE_MS);
    return times;
  }

  /** The growth of its data dir for each of `count` pulls that stay open, after a first one. */
  async bytesPerOpenPull(count: number): Promise<number> {
    await this.plan([[0]]);
    const before = this.diskUse();
    for (let index = 1; index <= count; index++) await this.plan([[index]]);
    return (this.diskUse() - before) / count;
  }

  private async plan(changes: number[][]) {
    const { webhooks } = this.rig;
    webhooks.hold();
    const pulls: RigPull[] = [];
    for (const indexes of changes)
      pulls.push(await this.repo.openPull({ files: changeOf(indexes) }));
    const heads = await Promise.all(pulls.map((pull) => pull.head()));
    const started = performance.now();
    const [times] = await Promise.all([
      Promise.all(heads.map((sha) => this.timeToFinalStatus(sha, started))),
      webhooks.release(),
    ]);
    await sleep(SETTLE_MS);
    return { pulls, times };
  }

  private async timeToFinalStatus(sha: string, started: number): Promise<number | null> {
    while (performance.now() - started < GIVE_UP_MS) {
      const state = (await this.repo.statuses(sha))['atlantis/plan']?.state;
      if (state === 'success') return performance.now() - started;
      if (state && state !== 'pending') return null;
      await sleep(POLL_MS);
    }
    return null;
  }

  private diskUse(): number {
    return parseInt(execFileSync('du', ['-sB1', this.dataDir], { encoding: 'utf8' }));
  }
}
