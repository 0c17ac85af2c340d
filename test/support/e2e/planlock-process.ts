import { mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inject } from 'vitest';
import { NodeProcess } from '../cluster/node-process.js';
import { ScaledPlanlock } from '../cluster/scaled-planlock.js';
import type { ForgeRig } from '../forge/index.js';
import { tools } from '../tools.js';
import {
  MANAGED_STATE,
  readAuditEvents,
  runPlanlock,
  serverFlags,
  type ServerOptions,
} from './planlock-setup.js';

export * from './planlock-setup.js';

/** The built `planlock server` with embedded workers. Its data outlives restarts. */
class SinglePlanlock {
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), 'planlock-e2e-')));
  private readonly node = new NodeProcess('server', this.dir, { flags: {}, env: {} });
  readonly dataDir = this.node.dataDir;
  readonly tempDir = this.node.tempDir;

  constructor(
    private readonly rig: ForgeRig,
    private options: ServerOptions = {},
  ) {}

  get url(): string {
    return this.node.url;
  }

  get pid(): number | undefined {
    return this.node.pid;
  }

  /** Everything that it has printed, over all its starts. */
  get log(): string {
    return this.node.log;
  }

  /** `changes` last for later starts too. */
  async start(changes: ServerOptions = {}): Promise<this> {
    this.options = {
      ...this.options,
      ...changes,
      flags: { ...this.options.flags, ...changes.flags },
    };
    const repoConfig = join(this.dir, 'repos.yaml');
    writeFileSync(repoConfig, this.options.repos ?? MANAGED_STATE);
    this.node.launch.env = this.options.env ?? {};
    this.node.launch.flags = {
      ...serverFlags(this.rig, repoConfig),
      'provider-mirror': tools.providerMirror,
      ...this.options.flags,
    };
    await this.node.start();
    this.rig.webhooks.sendTo(`${this.url}/events`);
    return this;
  }

  /** Resolves with the exit code once it has ended. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    const wasRunning = this.node.isRunning;
    const code = await this.node.stop(signal);
    if (wasRunning) this.rig.webhooks.sendTo(null);
    return code;
  }

  async restart(changes: ServerOptions = {}): Promise<void> {
    await this.stop();
    await this.start(changes);
  }

  /** Kills it and removes its data. */
  async destroy(): Promise<void> {
    await this.stop('SIGKILL');
    await this.node.destroy();
  }

  /** Runs a command such as `audit export` on its data dir. */
  cli(...args: string[]) {
    return runPlanlock([...args, '--data-dir', this.dataDir]);
  }

  auditEvents(repoId?: string) {
    return readAuditEvents(this.url, repoId);
  }
}

/** One process, or a cluster in the project `scaled` of vitest.config.ts. */
export const PlanlockProcess = inject('scaled') ? ScaledPlanlock : SinglePlanlock;
export type PlanlockProcess = InstanceType<typeof PlanlockProcess>;
