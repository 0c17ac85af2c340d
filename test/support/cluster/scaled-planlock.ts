import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ServerOptions } from '../e2e/planlock-setup.js';
import type { ForgeRig } from '../forge/index.js';
import { Cluster } from './cluster.js';
import type { Flags } from './node-process.js';

const FOR_WORKERS = [
  'sandbox',
  'sandbox-mount',
  'pass-env',
  'provider-mirror',
  'parallel-pool-size',
];

function workerFlagsOf(flags: Flags = {}): Flags {
  return Object.fromEntries(Object.entries(flags).filter(([name]) => FOR_WORKERS.includes(name)));
}

/** Two servers and a worker of each role, which a test drives as if they were a `PlanlockProcess`. */
export class ScaledPlanlock {
  private readonly cluster: Cluster;

  constructor(
    private readonly rig: ForgeRig,
    { repos, flags: { port, ...flags } = {}, env }: ServerOptions = {},
  ) {
    this.cluster = new Cluster(rig, {
      repos,
      port: Number(port ?? 0),
      flags,
      workerFlags: workerFlagsOf(flags),
      workerEnv: { plan: env, apply: env },
    });
  }

  get url(): string {
    return this.cluster.url;
  }

  get log(): string {
    return this.cluster.log;
  }

  get dir(): string {
    return this.cluster.dir;
  }

  get tempDir(): string {
    return this.cluster.servers[0].tempDir;
  }

  async start(changes: ServerOptions = {}): Promise<this> {
    const { cluster } = this;
    const isFirst = cluster.nodes.length === 0;
    if (isFirst) await cluster.startBacking();
    if (changes.repos !== undefined) writeFileSync(join(cluster.dir, 'repos.yaml'), changes.repos);
    const { options } = cluster;
    options.flags = { ...options.flags, ...changes.flags };
    options.workerFlags = workerFlagsOf(options.flags);
    if (changes.env) options.workerEnv = { plan: changes.env, apply: changes.env };
    await cluster.addNodes();
    return this;
  }

  /** Workers first, as applies need a server to the end. The next start has new, empty disks. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    const { servers, workers } = this.cluster;
    const codes: (number | null)[] = [];
    for (const nodes of [[...workers.plan, ...workers.apply], servers]) {
      const running = nodes.filter(({ isRunning }) => isRunning);
      codes.push(...(await Promise.all(running.map((node) => node.stop(signal)))));
    }
    this.rig.webhooks.sendTo(null);
    return codes.find((code) => code !== 0) ?? (codes.includes(null) ? null : 0);
  }

  async restart(changes: ServerOptions = {}): Promise<void> {
    await this.stop();
    await this.start(changes);
  }

  destroy(): Promise<void> {
    return this.cluster.destroy();
  }

  cli(...args: string[]) {
    return this.cluster.cli(...args);
  }

  auditEvents(repoId?: string) {
    return this.cluster.auditEvents(repoId);
  }
}
