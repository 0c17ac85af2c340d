import type { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { UserError } from '#core/errors';
import {
  LeaseLostError,
  RunGateway,
  type Lease,
  type RunReport,
  type RunSpec,
} from '#core/run-gateway';
import type { Phase } from '#core/workflow';
import { ApplyClaims } from '../applying/apply-claims.js';
import { ApplyResults } from '../applying/apply-results.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { RunLogs } from '../logs/run-logs.js';
import { PlanRuns } from '../planning/plan-runs.js';
import { bundleOf } from '../plans/plan-rules.js';
import { Plans } from '../plans/plans.js';
import { Repositories } from '../repositories/repositories.js';
import { Leases } from '../runs/leases.js';
import { rescuedStateOf } from '../runs/run-artifacts.js';
import { Runs } from '../runs/runs.js';
import { Vault } from '../vault/vault.js';

/** The server's side of the `RunGateway`, which embedded workers call directly. */
@Injectable()
export class LocalGateway extends RunGateway {
  constructor(
    private readonly database: Database,
    private readonly repositories: Repositories,
    private readonly runs: Runs,
    private readonly leases: Leases,
    private readonly plans: Plans,
    private readonly planRuns: PlanRuns,
    private readonly applyClaims: ApplyClaims,
    private readonly applyResults: ApplyResults,
    private readonly logs: RunLogs,
    private readonly vault: Vault,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {
    super();
  }

  async claim(runId: string, phase: Phase): Promise<RunSpec | null> {
    const run = await this.database.transaction((tx) => this.runs.findClaimable(tx, runId));
    if (run?.phase !== phase) return null;
    if (phase === 'apply') return this.applyClaims.claim(run);
    return this.database.transaction((tx) => this.planRuns.claim(tx, run));
  }

  heartbeat(lease: Lease): Promise<'continue' | 'stop'> {
    return this.database.transaction(async (tx) => {
      const run = await this.leases.findHeld(tx, lease);
      if (!run) return 'stop';
      await this.leases.renew(tx, run);
      return run.stopRequested ? 'stop' : 'continue';
    });
  }

  async readSource(lease: Lease): Promise<Readable> {
    const { repoId, commitSha } = await this.planOf(lease);
    const repository = this.repositories.find(repoId);
    if (!repository) throw new UserError(`${repoId} is no longer on --repo-allowlist.`);
    return repository.mirror.exportCommit(commitSha);
  }

  async readBundle(lease: Lease): Promise<Readable> {
    return this.vault.readCiphertext(bundleOf(await this.planOf(lease, 'apply')).id);
  }

  async writeBundle(lease: Lease, sealed: Readable): Promise<void> {
    await this.vault.writeCiphertext(bundleOf(await this.planOf(lease, 'plan')).id, sealed);
  }

  async writeRescuedState(lease: Lease, sealed: Readable): Promise<void> {
    await this.planOf(lease, 'apply');
    await this.vault.writeCiphertext(rescuedStateOf(lease.runId).id, sealed);
  }

  async appendLog(lease: Lease, from: number, lines: string[]): Promise<void> {
    const run = await this.database.transaction((tx) => this.leases.findHeld(tx, lease));
    if (run?.status === 'running') this.logs.append(run, from, lines);
  }

  async finish(lease: Lease, report: RunReport): Promise<void> {
    if (!(await this.database.transaction((tx) => this.leases.findHeld(tx, lease)))) return;
    // A result matters more than its log.
    await this.logs.storeFinal(lease.runId, report).catch((error: unknown) => {
      this.runtime.logger.error({ err: error, run: lease.runId }, "Could not store a run's log");
    });
    await this.database.transaction(async (tx) => {
      const run = await this.leases.findHeld(tx, lease);
      if (run?.phase !== report.phase) return;
      if (report.phase === 'plan') await this.planRuns.finish(tx, run, report.result);
      else await this.applyResults.finish(tx, run, report.result);
    });
  }

  release(lease: Lease): Promise<void> {
    return this.database.transaction(async (tx) => {
      const run = await this.leases.findHeld(tx, lease);
      if (run?.phase === 'plan') await this.planRuns.release(tx, run);
    });
  }

  private planOf(lease: Lease, phase?: Phase) {
    return this.database.transaction(async (tx) => {
      const run = await this.leases.findHeld(tx, lease);
      if (!run || run.phase !== (phase ?? run.phase))
        throw new LeaseLostError(`Run ${lease.runId} is not held.`);
      return this.plans.get(tx, run.planId);
    });
  }
}
