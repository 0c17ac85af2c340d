import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { messageOf, UnavailableError, UserError } from '#core/errors';
import type { IdentityTokens } from '#core/identity';
import {
  LeaseLostError,
  RunGateway,
  type Lease,
  type PlanRunSpec,
  type RunReport,
  type RunSpec,
} from '#core/run-gateway';
import type { WorkerFacts } from '#core/worker-protocol';
import type { Phase } from '#core/workflow';
import { ApplyClaims } from '../applying/apply-claims.js';
import { ApplyResults } from '../applying/apply-results.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { Fleet } from '../fleet/fleet.js';
import { hookFilesOf } from '../hooks/hook-files.js';
import { IdentityIssuer } from '../identity/identity-issuer.js';
import { RunLogs } from '../logs/run-logs.js';
import { PlanPhase, type Claimer } from '../planning/plan-phase.js';
import { bundleOf } from '../plans/plan-rules.js';
import type { Plan } from '../plans/plan.entity.js';
import { Leases } from '../runs/leases.js';
import { rescuedStateOf } from '../runs/run-artifacts.js';
import type { Run } from '../runs/run.entity.js';
import { Runs } from '../runs/runs.js';
import { sideKindOf } from '../runs/side-run.js';
import { Vault } from '../vault/vault.js';
import { RefusalAudit } from './network-refusals.js';
import { RunExtras } from './run-extras.js';
import { RunSources } from './run-sources.js';

/** The server's side of the `RunGateway`, which embedded workers call directly and others by HTTP. */
@Injectable()
export class LocalGateway extends RunGateway {
  constructor(
    private readonly extras: RunExtras,
    private readonly database: Database,
    private readonly fleet: Fleet,
    private readonly sources: RunSources,
    private readonly runs: Runs,
    private readonly leases: Leases,
    private readonly planPhase: PlanPhase,
    private readonly applyClaims: ApplyClaims,
    private readonly applyResults: ApplyResults,
    private readonly logs: RunLogs,
    private readonly vault: Vault,
    private readonly refusalAudit: RefusalAudit,
    private readonly issuer: IdentityIssuer,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {
    super();
  }

  /** `remote` is left out by an embedded worker. */
  async claim(runId: string, phase: Phase, remote?: WorkerFacts): Promise<RunSpec | null> {
    const found = await this.database.transaction(async (tx) => {
      const run = await this.runs.findClaimable(tx, runId);
      return run?.phase === phase
        ? { run, plan: await this.planPhase.of(run).planOf(tx, run) }
        : null;
    });
    if (!found) return null;
    const { run, plan } = found;
    if (remote && plan.engine && this.fleet.isBetterLeft(remote, plan.engine)) return null;
    const nodeId = remote?.id ?? this.runtime.nodeId;
    const extras = await this.extras.of(run, plan);
    const spec = await (phase === 'apply'
      ? this.applyClaims.claim(run, nodeId)
      : this.claimPlan(run, plan, nodeId));
    return spec && { ...spec, ...extras };
  }

  heartbeat(lease: Lease): Promise<'continue' | 'stop'> {
    return this.database.transaction(async (tx) => {
      const run = await this.leases.findHeld(tx, lease);
      if (!run) return 'stop';
      await this.leases.renew(tx, run);
      return run.stopRequested ? 'stop' : 'continue';
    });
  }

  begin(lease: Lease): Promise<void> {
    return this.database.transaction(async (tx) => {
      const run = await this.leases.findHeld(tx, lease);
      if (run?.status !== 'running') throw new LeaseLostError(`Run ${lease.runId} is not held.`);
      await this.leases.renew(tx, run);
    });
  }

  renewIdentity(lease: Lease): Promise<IdentityTokens> {
    return this.database.transaction(async (tx) => {
      const run = await this.leases.findHeld(tx, lease);
      const tokens = run && (await this.issuer.renew(tx, run.id));
      if (!tokens) throw new LeaseLostError(`Run ${lease.runId} is not held.`);
      return tokens;
    });
  }

  async readSource(lease: Lease): Promise<Readable> {
    return this.sources.read((await this.held(lease)).plan);
  }

  override async locateSource(lease: Lease): Promise<string> {
    return (await this.sources.fetch((await this.held(lease)).plan)).objectsDir;
  }

  async readBundle(lease: Lease): Promise<Readable> {
    const { plan } = await this.held(lease, 'apply');
    return this.vault.readCiphertext(bundleOf(plan).id);
  }

  async writeBundle(lease: Lease, sealed: Readable): Promise<void> {
    const stillHeld = () => this.held(lease, 'plan');
    const { run, plan } = await stillHeld();
    const side = sideKindOf(run);
    // A check of a plan must never replace that plan's bundle.
    if (side !== null && side !== 'hooks') throw new UserError(`Run ${run.id} keeps nothing.`);
    const { id } = side ? hookFilesOf(run, run.id) : bundleOf(plan);
    // A worker that was paused in mid-upload must not replace its successor's bundle.
    async function* fenced() {
      yield* sealed;
      await stillHeld();
    }
    await this.vault.writeCiphertext(id, Readable.from(fenced(), { objectMode: false }));
  }

  async writeRescuedState(lease: Lease, sealed: Readable): Promise<void> {
    await this.held(lease, 'apply');
    await this.vault.writeCiphertext(rescuedStateOf(lease.runId).id, sealed);
  }

  appendLog(lease: Lease, from: number, lines: string[]): Promise<void> {
    return this.database.transaction(async (tx) => {
      const run = await this.leases.findHeld(tx, lease);
      if (run?.status === 'running') await this.logs.append(tx, run, from, lines);
    });
  }

  async finish(lease: Lease, report: RunReport): Promise<void> {
    if (!(await this.database.transaction((tx) => this.leases.findHeld(tx, lease)))) return;
    const hasFinalLog = await this.logs.storeFinal(lease.runId, report);
    await this.database.transaction(async (tx) => {
      const run = await this.leases.findHeld(tx, lease);
      if (run?.phase !== report.phase) return;
      await this.logs.close(tx, run, hasFinalLog);
      if (report.refusals) await this.refusalAudit.record(tx, run, report.refusals);
      if (report.phase === 'plan') await this.planPhase.of(run).finish(tx, run, report.result);
      else await this.applyResults.finish(tx, run, report.result);
    });
  }

  release(lease: Lease): Promise<void> {
    return this.database.transaction(async (tx) => {
      const run = await this.leases.findHeld(tx, lease);
      if (run?.phase === 'plan') await this.planPhase.release(tx, run);
    });
  }

  /** An outage leaves the run queued. Any other fault fails the plan: no check may be left out. */
  private async claimPlan(run: Run, plan: Plan, nodeId: string): Promise<PlanRunSpec | null> {
    const kind = this.planPhase.of(run);
    let claimer: Claimer;
    try {
      await this.sources.fetch(plan);
      claimer = await kind.prepare(plan);
    } catch (error) {
      if (error instanceof UnavailableError) throw error;
      const output = `The server could not prepare this plan: ${messageOf(error)}`;
      await this.database.transaction(async (tx) => {
        if (await this.runs.findClaimable(tx, run.id))
          await kind.finish(tx, run, { outcome: 'failed', output });
      });
      return null;
    }
    return this.database.transaction((tx) => claimer(tx, run, nodeId));
  }

  private held(lease: Lease, phase?: Phase) {
    return this.database.transaction(async (tx) => {
      const run = await this.leases.findHeld(tx, lease);
      if (!run || run.phase !== (phase ?? run.phase))
        throw new LeaseLostError(`Run ${lease.runId} is not held.`);
      return { run, plan: await this.planPhase.of(run).planOf(tx, run) };
    });
  }
}
