import { hostname } from 'node:os';
import { Injectable } from '@nestjs/common';
import { LessThan, Not } from 'typeorm';
import { UnavailableError, UserError } from '#core/errors';
import type { WorkerFacts } from '#core/worker-protocol';
import type { EngineVersion, Phase } from '#core/workflow';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import {
  hasEngine,
  isLive,
  leaderOf,
  newestPlanWorker,
  whyNotAdmitted,
  type Moment,
} from './fleet-rules.js';
import { FleetNode } from './node.entity.js';

const KEEP_SILENT_NODES_MS = 24 * 60 * 60_000;

type NodeFacts = Pick<FleetNode, 'id' | 'role' | 'hostname' | 'version' | 'engines' | 'poolSize'>;

/** The servers and workers of this installation. */
@Injectable()
export class Fleet {
  private nodes: FleetNode[] = [];
  private hasStarted = false;
  /** This server's unbroken run of check-ins. */
  private contact: { since: number; last: number } | null = null;

  constructor(
    private readonly database: Database,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  get moment(): Moment {
    return { now: this.runtime.now(), leaseTimeoutMs: this.runtime.settings.leaseTimeoutMs };
  }

  /** As of the last check-in. For a moment two servers may think so, which only repeats a pass. */
  get isLeader(): boolean {
    return !this.database.isShared || leaderOf(this.nodes, this.moment)?.id === this.runtime.nodeId;
  }

  /** False while a worker's silence could be ours: after a start, a pause or a database outage. */
  get couldHaveHeard(): boolean {
    const { now, leaseTimeoutMs } = this.moment;
    const { contact } = this;
    return contact !== null && !this.hasGap(contact) && now - contact.since >= leaseTimeoutMs;
  }

  /** Workers check in with any server, so this one may not have heard of the newest. */
  async catchUp(): Promise<void> {
    if (this.runtime.settings.embeddedWorkers) return;
    this.nodes = await this.database.read((tx) => this.list(tx));
  }

  /** The engines that a new plan may use, as of the last check-in or `catchUp`. */
  engines(): readonly EngineVersion[] {
    if (this.runtime.settings.embeddedWorkers) return this.runtime.engines;
    const worker = newestPlanWorker(this.nodes, this.moment);
    if (worker) return worker.engines;
    throw new UnavailableError(
      'No plan worker has checked in yet. Start `planlock worker --role plan`.',
    );
  }

  /** During an upgrade, a run waits for a worker that has its engine. With none, it fails at once. */
  isBetterLeft(worker: WorkerFacts, engine: EngineVersion): boolean {
    const canRunIt = (node: FleetNode) =>
      [worker.role, 'server'].includes(node.role) &&
      isLive(node, this.moment) &&
      hasEngine(node, engine);
    return !hasEngine(worker, engine) && this.nodes.some(canRunIt);
  }

  async hasWorker(tx: Transaction, phase: Phase): Promise<boolean> {
    if (this.runtime.settings.embeddedWorkers) return true;
    return (await this.list(tx)).some(
      (node) =>
        [phase, 'server'].includes(node.role) && node.poolSize > 0 && isLive(node, this.moment),
    );
  }

  list(tx: Transaction): Promise<FleetNode[]> {
    return tx.find(FleetNode, { order: { startedAt: 'ASC', id: 'ASC' } });
  }

  /** Call this several times in each `--lease-timeout`. */
  async checkIn(): Promise<void> {
    const { nodeId: id, version, engines, settings } = this.runtime;
    const poolSize = settings.embeddedWorkers ? settings.execution.poolSize : 0;
    const facts: NodeFacts = {
      id,
      role: 'server',
      hostname: hostname(),
      version,
      engines: [...engines],
      poolSize,
    };
    try {
      await this.record(facts, !this.hasStarted);
      this.hasStarted = true;
    } catch (error) {
      this.contact = null;
      throw error;
    }
    const now = this.runtime.now();
    const since = this.contact && !this.hasGap(this.contact) ? this.contact.since : now;
    this.contact = { since, last: now };
  }

  admit(worker: WorkerFacts): void {
    const refusal = whyNotAdmitted(worker, this.runtime.settings.execution);
    if (refusal !== null) throw new UserError(refusal);
  }

  async checkInWorker(worker: WorkerFacts): Promise<void> {
    this.admit(worker);
    await this.record(worker, false);
  }

  async leave({ id, role }: Pick<FleetNode, 'id' | 'role'>): Promise<void> {
    const leftAt = this.runtime.now();
    await this.database.transaction((tx) => tx.update(FleetNode, { id, role }, { leftAt }));
  }

  async prune(tx: Transaction): Promise<void> {
    await tx.delete(FleetNode, {
      seenAt: LessThan(this.runtime.now() - KEEP_SILENT_NODES_MS),
      id: Not(newestPlanWorker(this.nodes, this.moment)?.id ?? ''),
    });
  }

  private hasGap({ last }: { last: number }): boolean {
    const { now, leaseTimeoutMs } = this.moment;
    return now - last > leaseTimeoutMs / 2;
  }

  private async record(facts: NodeFacts, isStart: boolean): Promise<void> {
    const { id, role, version, poolSize } = facts;
    const engines = facts.engines.map((engine) => ({ name: engine.name, version: engine.version }));
    this.nodes = await this.database.transaction(async (tx) => {
      const known = await tx.findOneBy(FleetNode, { id });
      if (known && known.role !== role) throw new UserError(`${id} is a ${known.role} already.`);
      const seenAt = this.runtime.now();
      const startedAt = known && !isStart ? known.startedAt : seenAt;
      const node = { id, role, hostname: facts.hostname, version, engines, poolSize };
      await tx.upsert(FleetNode, { ...node, startedAt, seenAt, leftAt: null }, ['id']);
      return this.list(tx);
    });
  }
}
