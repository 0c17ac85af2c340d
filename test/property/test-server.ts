import { pino } from 'pino';
import { loadServerSettings } from '#config/load-settings';
import type { Phase } from '#core/workflow';
import { RunQueue } from '#queue/run-queue';
import { Database } from '#server/database/database';
import { Dispatcher } from '#server/outbox/dispatcher';
import { ForgePoller } from '#server/reconciler/forge-poller';
import { Housekeeper } from '#server/reconciler/housekeeper';
import { Reconciler } from '#server/reconciler/reconciler';
import { Server } from '#server/server';
import { API_SECRET, forgeFlags } from '../support/e2e/planlock-process.js';
import type { ForgeRig } from '../support/forge/index.js';

export const PLAN_TTL_MS = 24 * 60 * 60_000;
export const LEASE_MS = 10 * 60_000;
export const PASSWORDS = { plan: 'password-that-reads', apply: 'password-that-writes' };

const ERROR_LEVEL = 50;

const credentialsOf = (phase: Phase) => ({ env: { TF_HTTP_PASSWORD: PASSWORDS[phase] } });
const RULE = {
  dir: '**',
  credentials: { plan: credentialsOf('plan'), apply: credentialsOf('apply') },
};

export class ServerDeadError extends Error {}

/** Delivers nothing by itself: the scripted worker takes what is offered when it is told to. */
class HeldQueue extends RunQueue {
  readonly offered = { plan: new Set<string>(), apply: new Set<string>() };

  async add(phase: Phase, runId: string) {
    this.offered[phase].add(runId);
  }

  consume() {
    return { stop: async () => {} };
  }

  async check() {}

  async close() {}
}

/** The real server in this process, on a clock that stands still until the test moves it. */
export class TestServer {
  nowMs = Date.now();
  queue = new HeldQueue();
  /** A dead server has lost its database, and so can do nothing more that lasts. */
  dead = false;
  readonly errors: string[] = [];
  private transactionsLeft = Infinity;
  private server: Server | null = null;
  private url = '';

  constructor(
    private readonly rig: ForgeRig,
    private readonly repoId: string,
    private readonly dataDir: string,
    private readonly moreFlags = {},
  ) {}

  get app() {
    return this.server!.app;
  }

  get gateway() {
    return this.server!.gateway;
  }

  async start(): Promise<void> {
    const flags = {
      ...forgeFlags(this.rig),
      host: '127.0.0.1',
      port: '0',
      'repo-allowlist': this.repoId,
      'data-dir': this.dataDir,
      'api-secret': API_SECRET,
      'plan-ttl': `${PLAN_TTL_MS}ms`,
      'lease-timeout': `${LEASE_MS}ms`,
      'repo-config-json': JSON.stringify({ repos: [{ id: '/.*/', rules: [RULE] }] }),
      ...this.moreFlags,
    };
    const { settings } = await loadServerSettings(flags, {});
    const engines = [{ name: 'opentofu', version: '1.10.0' }] as const;
    const logger = pino({ level: 'warn' }, { write: (line) => this.noteLog(line) });
    this.queue = new HeldQueue();
    this.dead = false;
    this.dieAfter(Infinity);
    this.server = await Server.open(
      { settings, version: '0.0.0', engines, logger, now: () => this.nowMs },
      this.queue,
    );
    this.makeMortal(this.server.app.get(Database));
    this.url = `http://127.0.0.1:${await this.server.start()}`;
    // Its loops go by real time, so the test makes their passes instead.
    await this.server.app.get(Reconciler).stop();
    this.rig.webhooks.sendTo(`${this.url}/events`);
  }

  async stop(): Promise<void> {
    const { server } = this;
    this.server = null;
    this.rig.webhooks.sendTo(null);
    await server?.stop();
  }

  /** Like a SIGKILL between two commits, wherever in the server's work that falls. */
  dieAfter(transactions: number): void {
    this.transactionsLeft = transactions;
  }

  /** Puts off a coming death until `work` is done. */
  async spared<T>(work: () => Promise<T>): Promise<T> {
    const left = this.transactionsLeft;
    this.dieAfter(Infinity);
    return work().finally(() => this.dieAfter(left));
  }

  async settled(): Promise<void> {
    await this.rig.webhooks.settled();
    await this.server!.app.get(Dispatcher).settled();
  }

  keepHouse(): Promise<void> {
    return this.server!.app.get(Housekeeper).pass();
  }

  poll(): Promise<void> {
    return this.server!.app.get(ForgePoller).pass();
  }

  async read(path: string): Promise<string> {
    const headers = { 'X-Atlantis-Token': API_SECRET };
    const reply = await fetch(`${this.url}/api/v1/${path}`, { headers });
    if (!reply.ok) throw new Error(`${path} was answered with ${reply.status}`);
    return reply.text();
  }

  private makeMortal(database: Database): void {
    const transaction = database.transaction.bind(database);
    database.transaction = (work) => {
      if (this.transactionsLeft-- <= 0) this.dead = true;
      return this.dead ? Promise.reject(new ServerDeadError()) : transaction(work);
    };
  }

  private noteLog(line: string): void {
    if (!this.dead && JSON.parse(line).level >= ERROR_LEVEL) this.errors.push(line);
  }
}
