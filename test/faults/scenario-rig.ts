import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import { Cluster } from '../support/cluster/cluster.js';
import type { NodeProcess } from '../support/cluster/node-process.js';
import { planned } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { backendRule } from '../support/e2e/gate.js';
import { FaultProxy } from '../support/forge/fault-proxy.js';
import { type ForgeRig, type RigPull, startGithubRig } from '../support/forge/index.js';
import { StateBackend } from '../support/state-backend.js';
import { leaseForThisMachine } from './lease.js';

/** Longer than the fault run's, as one that is lost by chance fails these tests. */
const LEAST_LEASE_MS = 6000;

export const STATE_KINDS = ['managed', 'remote'] as const;
export const PATIENT = { timeout: 600_000 };

export function logs(node: NodeProcess, text: string, from = 0): Promise<boolean> {
  return eventually(
    () => node.log.includes(text, from),
    () => `"${text}" is not in:\n${node.log.slice(from)}`,
  );
}

/** Two servers and a worker of each role for a file's tests, all running again before each. */
export class Scenario {
  rig!: ForgeRig;
  backend!: StateBackend;
  cluster!: Cluster;
  /** The apply worker's way to the servers. */
  network!: FaultProxy;
  private leaseMs = 0;

  constructor() {
    beforeAll(() => this.start(), PATIENT.timeout);
    beforeEach(() => this.mend());
    afterAll(async () => {
      await this.cluster?.destroy();
      await Promise.all([this.rig?.stop(), this.backend?.close(), this.network?.close()]);
    });
  }

  get planWorker(): NodeProcess {
    return this.cluster.workers.plan[0];
  }

  get applyWorker(): NodeProcess {
    return this.cluster.workers.apply[0];
  }

  /** Time for a lease to run out and be judged, if nobody renews it. */
  outlastLease(): Promise<void> {
    return sleep(this.leaseMs * 1.5);
  }

  /** Its one project is named after the kind of its state. */
  async openPull(code: string, state: (typeof STATE_KINDS)[number] = 'managed') {
    const repo = await this.rig.createRepo();
    const backend = state === 'remote' ? this.backend.block(repo.name) : '';
    return repo.openPull({ files: { [`${state}/main.tf`]: backend + code } });
  }

  async approvedPull(...project: Parameters<Scenario['openPull']>): Promise<RigPull> {
    const pull = await this.openPull(...project);
    await planned(pull);
    await pull.approve();
    return pull;
  }

  private async start(): Promise<void> {
    [this.rig, this.backend] = await Promise.all([startGithubRig(), StateBackend.start()]);
    this.leaseMs = await leaseForThisMachine(LEAST_LEASE_MS);
    const rules = [{ ...backendRule(this.backend), dir: 'remote' }];
    this.cluster = await new Cluster(this.rig, {
      workers: 0,
      repos: JSON.stringify({ repos: [{ id: '/.*/', managed_state: true, rules }] }),
      flags: {
        'lease-timeout': `${this.leaseMs}ms`,
        'reconcile-interval': `${Math.ceil(this.leaseMs / 4)}ms`,
      },
      workerFlags: { 'parallel-pool-size': '1' },
    }).start();
    this.network = await FaultProxy.start(this.cluster.url);
    await Promise.all([
      this.cluster.addWorker('plan'),
      this.cluster.addWorker('apply', { 'server-url': this.network.url }),
    ]);
  }

  private async mend(): Promise<void> {
    const { backing, nodes } = this.cluster;
    this.rig.api.clear();
    this.rig.webhooks.pass();
    this.network.clear();
    await backing.postgres.start();
    for (const node of nodes) node.signal('SIGCONT');
    await Promise.all(nodes.filter(({ isRunning }) => !isRunning).map((node) => node.start()));
  }
}
