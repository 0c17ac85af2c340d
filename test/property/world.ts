import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { assert } from 'vitest';
import { BOT, type ForgeRig, type RigRepo } from '../support/forge/index.js';
import { expectEveryApply, expectOneHolder, readAudit } from './audit-checks.js';
import { DIRS, FIRST_COMMIT } from './content.js';
import { Ledger, type PullRecord } from './ledger.js';
import { commandsOf } from './oracle.js';
import { ScriptedWorker } from './scripted-worker.js';
import { expectTrueStatuses } from './status-checks.js';
import type { Tally } from './tally.js';
import { LEASE_MS, TestServer } from './test-server.js';

/** A repository, a server and a worker of their own, for one sequence. */
export class World {
  readonly ledger = new Ledger();
  readonly server: TestServer;
  readonly worker: ScriptedWorker;
  /** The pulls that steps name by position. A merged one makes room for a new one. */
  readonly slots: PullRecord[] = [];
  readonly botComments = new Map<number, string>();
  /** What was done, for the report of a failure. */
  readonly trace: string[] = [];
  /** Webhooks are being held or dropped, so the server may be behind the forge. */
  cutOff = false;

  private constructor(
    readonly rig: ForgeRig,
    readonly repo: RigRepo,
    readonly tally: Tally,
    private readonly dir: string,
  ) {
    this.server = new TestServer(rig, repo.id, join(dir, 'data'));
    this.worker = new ScriptedWorker(this.server, this.ledger, tally, join(dir, 'work'));
  }

  static async create(rig: ForgeRig, tally: Tally): Promise<World> {
    const repo = await rig.createRepo(FIRST_COMMIT);
    await repo.forcePush('release', await repo.head());
    return new World(rig, repo, tally, await mkdtemp(join(tmpdir(), 'planlock-property-')));
  }

  async destroy(): Promise<void> {
    this.rig.api.clear();
    await this.server.stop();
    await this.rig.webhooks.release();
    this.rig.webhooks.deliveries.length = 0;
    await rm(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Workers that are alive keep their leases. The default is enough for the others to lose theirs. */
  async passTime(ms = LEASE_MS + 1): Promise<void> {
    this.server.nowMs += ms;
    await this.worker.heartbeat();
  }

  /** The runs still held are lost with the server. */
  async restart(): Promise<void> {
    if (this.server.dead) this.tally.crashes++;
    await this.server.stop();
    this.worker.goSilent('plan', false);
    this.worker.goSilent('apply', true);
    await this.passTime();
    await this.server.start();
    await this.server.poll();
  }

  /** Lets the server do all it can, reads what it said, and checks what must always hold. */
  async settle(): Promise<void> {
    await this.server.settled();
    this.server.dieAfter(Infinity);
    if (this.server.dead) {
      this.trace.push('  the server died');
      await this.restart();
      await this.server.settled();
    }
    await this.readComments();
    assert.isEmpty(this.server.errors, this.server.errors.join(''));
    const { events } = await readAudit(this.server);
    expectEveryApply(events, this.ledger);
    const holders = expectOneHolder(events, this.ledger);
    if (!this.cutOff) await expectTrueStatuses(this.ledger, holders);
  }

  async readComments(): Promise<void> {
    for (const pull of this.ledger.pulls) {
      for (const { id, author, body } of await pull.rig.comments()) {
        if (author !== BOT || this.botComments.has(id)) continue;
        assert(![...this.botComments.values()].includes(body), `Posted twice: ${body}`);
        this.botComments.set(id, body);
        this.trace.push(`    #${pull.rig.number}: ${body.replaceAll(/\s+/g, ' ').slice(0, 240)}`);
        this.notePlans(pull, body);
        if (body.includes('Merged but not applied')) pull.flagged = true;
        if (body.startsWith('**Done.**')) pull.flagged = false;
        if (body.startsWith('**Resolved.**')) this.noteResolved(pull, body);
      }
    }
  }

  private notePlans(pull: PullRecord, body: string): void {
    for (const plan of this.ledger.plans.filter(({ name }) => body.includes(`[${name}]`))) {
      assert(plan.pull === pull.rig.number, `${plan.name} is shown on another pull.`);
      assert(!plan.publishedAt, `${plan.name} is published twice.`);
      plan.publishedAt = this.ledger.moment();
      plan.preview = body.startsWith('## Preview');
    }
  }

  private noteResolved(pull: PullRecord, body: string): void {
    this.tally.resolves++;
    for (const dir of DIRS.filter((named) => body.includes(`\`${named}\``))) {
      assert.isNotEmpty(commandsOf(pull, 'resolve', dir), `No writer asked to resolve ${dir}`);
      for (const apply of this.ledger.appliesOf(dir, 'unresolved')) apply.status = 'ended';
    }
  }
}
