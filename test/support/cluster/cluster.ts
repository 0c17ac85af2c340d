import { randomBytes } from 'node:crypto';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Phase } from '#core/workflow';
import { MANAGED_STATE, readAuditEvents, runPlanlock, serverFlags } from '../e2e/planlock-setup.js';
import type { ForgeRig } from '../forge/index.js';
import { tools } from '../tools.js';
import { startBacking, type Backing } from './backing.js';
import { startBalancer } from './balancer.js';
import { argsOf, NodeProcess, type Flags } from './node-process.js';

export const WORKER_TOKENS = {
  plan: 'token-of-the-plan-workers-in-tests',
  apply: 'token-of-the-apply-workers-in-tests',
};

export interface ClusterOptions {
  servers?: number;
  /** Of each role. */
  workers?: number;
  /** The text of repos.yaml. By default every project has managed state. */
  repos?: string;
  /** The balancer's. */
  port?: number;
  /** The servers'. */
  flags?: Flags;
  workerFlags?: Flags;
  workerEnv?: Partial<Record<Phase, Record<string, string>>>;
}

/** Servers behind a balancer, and workers of both roles, on PostgreSQL, Redis and S3. */
export class Cluster {
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), 'planlock-cluster-')));
  readonly servers: NodeProcess[] = [];
  readonly workers: Record<Phase, NodeProcess[]> = { plan: [], apply: [] };
  backing!: Backing;
  bucket = '';
  /** What opens its stored data. */
  storageFlags: Flags = {};
  private balancer?: Awaited<ReturnType<typeof startBalancer>>;

  constructor(
    private readonly rig: ForgeRig,
    readonly options: ClusterOptions = {},
  ) {}

  get url(): string {
    return this.balancer!.url;
  }

  get nodes(): NodeProcess[] {
    return [...this.servers, ...this.workers.plan, ...this.workers.apply];
  }

  get log(): string {
    return this.nodes.map(({ log }) => log).join('');
  }

  async start(): Promise<this> {
    await this.startBacking();
    await this.addNodes();
    return this;
  }

  async startBacking(): Promise<void> {
    const { port = 0, repos = MANAGED_STATE } = this.options;
    this.backing = await startBacking();
    this.balancer = await startBalancer(port, () =>
      this.servers.filter(({ isRunning }) => isRunning).map((server) => server.port),
    );
    this.bucket = await this.backing.s3.newBucket();
    writeFileSync(join(this.dir, 'key'), randomBytes(32).toString('base64'));
    writeFileSync(join(this.dir, 'repos.yaml'), repos);
    this.storageFlags = {
      'database-url': await this.backing.postgres.newDatabase(),
      'artifact-store': `s3://${this.bucket}/planlock`,
      'artifact-endpoint': this.backing.s3.endpoint,
      'encryption-key-file': join(this.dir, 'key'),
    };
  }

  /** The servers start at once, the first time on an empty database. */
  async addNodes(): Promise<void> {
    const { servers = 2, workers = 1 } = this.options;
    await Promise.all(Array.from({ length: servers }, () => this.addServer()));
    await Promise.all(
      Array.from({ length: workers }, () => [
        this.addWorker('plan'),
        this.addWorker('apply'),
      ]).flat(),
    );
    this.rig.webhooks.sendTo(`${this.url}/events`);
  }

  addServer(): Promise<NodeProcess> {
    const flags = {
      ...serverFlags(this.rig, join(this.dir, 'repos.yaml')),
      ...this.storageFlags,
      'redis-url': this.backing.redis.url,
      'embedded-workers': 'false',
      'plan-worker-token': WORKER_TOKENS.plan,
      'apply-worker-token': WORKER_TOKENS.apply,
      ...this.options.flags,
    };
    const dir = join(this.dir, `server-${this.servers.length}`);
    const server = new NodeProcess('server', dir, { flags, env: this.backing.s3.env });
    this.servers.push(server);
    return server.start();
  }

  addWorker(role: Phase, changes: Flags = {}): Promise<NodeProcess> {
    const flags = {
      role,
      'server-url': this.url,
      'worker-token': WORKER_TOKENS[role],
      'redis-url': this.backing.redis.url,
      'provider-mirror': tools.providerMirror,
      'health-port': '0',
      ...this.options.workerFlags,
      ...changes,
    };
    const dir = join(this.dir, `${role}-${this.workers[role].length}`);
    const worker = new NodeProcess('worker', dir, {
      flags,
      env: { ...this.options.workerEnv?.[role] },
    });
    this.workers[role].push(worker);
    return worker.start();
  }

  /** Runs a command such as `audit export` on its stored data. */
  cli(...args: string[]) {
    return runPlanlock([...args, ...argsOf(this.storageFlags)], this.backing.s3.env);
  }

  auditEvents(repoId?: string) {
    return readAuditEvents(this.url, repoId);
  }

  async destroy(): Promise<void> {
    this.rig.webhooks.sendTo(null);
    await Promise.all(this.nodes.map((node) => node.destroy()));
    await Promise.all([this.balancer?.stop(), this.backing?.stop()]);
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}
