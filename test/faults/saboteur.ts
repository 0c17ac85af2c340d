import { setTimeout as sleep } from 'node:timers/promises';
import type { Phase } from '#core/workflow';
import type { Cluster } from '../support/cluster/cluster.js';
import type { NodeProcess } from '../support/cluster/node-process.js';
import { eventually } from '../support/e2e/eventually.js';
import type { FaultKind, Round, Volley } from './schedule.js';
import type { Witness } from './witness.js';
import { runsOn } from './worker-runs.js';

const CUT_OFF_MS = 3000;
/** A server rightly refuses to start without its database or its store. */
const REFUSED_START =
  /cannot open the database|database does not answer|S3 bucket .* is unavailable/;

export interface Strike {
  kind: FaultKind;
  /** On the victim if that is a worker, and otherwise on all workers. */
  runsInFlight: number;
}

export class Saboteur {
  readonly strikes: Strike[] = [];

  constructor(
    private readonly cluster: Cluster,
    private readonly witness: Witness,
    private readonly leaseMs: number,
  ) {}

  /** Resolves when all is up again. */
  async play(round: Round): Promise<void> {
    await Promise.all(
      (['plan', 'apply'] as const).map(async (phase) => {
        for (const volley of round.volleys[phase]) await this.fire(round, phase, volley);
      }),
    );
    const dead = this.cluster.nodes.find(({ isRunning }) => !isRunning);
    if (dead) throw new Error(`${dead.dir} ended by itself:\n${dead.log.slice(-4000)}`);
  }

  private async fire(round: Round, phase: Phase, { faults, lateMs }: Volley): Promise<void> {
    const { workers } = this.cluster;
    const held = await this.witness.holdNext(phase);
    const victim =
      workers[phase].find((worker) => runsOn(worker).includes(held.project)) ?? workers[phase][0];
    if (faults.includes('flush Redis')) await this.cluster.backing.redis.snapshot();
    if (lateMs !== null) {
      held.release();
      await sleep(lateMs);
    }
    for (const kind of faults) {
      const struck = kind.endsWith('worker') ? [victim] : [...workers.plan, ...workers.apply];
      this.strikes.push({ kind, runsInFlight: struck.flatMap(runsOn).length });
    }
    const mended = Promise.all(faults.map((kind) => this.inflict(kind, round, victim)));
    held.release();
    await mended;
  }

  private async inflict(kind: FaultKind, round: Round, worker: NodeProcess): Promise<unknown> {
    const { servers, backing } = this.cluster;
    switch (kind) {
      case 'kill a server':
        return killAndRestart(servers[round.killedServer]);
      case 'pause a server':
        return pause(servers[1 - round.killedServer], this.leaseMs * 1.5);
      case 'kill a plan worker':
      case 'kill an apply worker':
        return killAndRestart(worker);
      case 'pause a plan worker':
      case 'pause an apply worker':
        return pause(worker, this.leaseMs * 1.5);
      case 'flush Redis':
        return backing.redis.flush();
      case 'restore Redis':
        return backing.redis.restoreSnapshot();
      case 'restart PostgreSQL':
        return backing.postgres.restart();
      case 'cut the store off':
        await backing.s3.cutOff();
        await sleep(CUT_OFF_MS);
        return backing.s3.reconnect();
    }
  }
}

async function pause(node: NodeProcess, ms: number): Promise<void> {
  node.signal('SIGSTOP');
  await sleep(ms);
  node.signal('SIGCONT');
}

async function killAndRestart(node: NodeProcess): Promise<void> {
  await node.stop('SIGKILL');
  await eventually(
    () =>
      node.start().catch((error) => {
        if (!REFUSED_START.test(error.message)) throw error;
      }),
    () => `It did not start again:\n${node.log.slice(-4000)}`,
  );
}
