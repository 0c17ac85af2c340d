import { Injectable } from '@nestjs/common';
import { IsNull } from 'typeorm';
import { resolveDrift } from '#config/resolve-drift';
import { messageOf, UnavailableError } from '#core/errors';
import { SYSTEM } from '../audit/audit-event.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { Fleet } from '../fleet/fleet.js';
import { ProjectConfig } from '../planning/project-config.js';
import { Repositories } from '../repositories/repositories.js';
import { Runs } from '../runs/runs.js';
import { NO_PULL } from '../runs/side-run.js';
import { whyNotCheckable } from './check-setup.js';
import { Checks } from './checks.js';
import { Discovery } from './discovery.js';
import { DriftCheck } from './drift.entities.js';
import { Outages, WORKERS } from './outages.js';
import { PlanPool } from './plan-pool.js';
import { roomForChecks } from './pool-rules.js';
import { standingOf } from './project-history.js';
import { failed } from './verdict.js';

const LONGEST_PAUSE_MS = 60_000;
const WAITING = { status: 'queued', runId: IsNull() } as const;

/** Gives waiting checks a run, of the default branch as it is then. */
@Injectable()
export class CheckStarter {
  private readonly pausedUntil = new Map<string, number>();

  constructor(
    private readonly database: Database,
    private readonly repositories: Repositories,
    private readonly discovery: Discovery,
    private readonly config: ProjectConfig,
    private readonly fleet: Fleet,
    private readonly pool: PlanPool,
    private readonly outages: Outages,
    private readonly runs: Runs,
    private readonly checks: Checks,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async pass(signal: AbortSignal): Promise<void> {
    const waiting = await this.database.read((tx) =>
      tx.find(DriftCheck, { where: WAITING, order: { createdAt: 'ASC', id: 'ASC' } }),
    );
    if (waiting.length === 0) return this.outages.end(WORKERS);
    const isScheduled = ({ requestedBy }: DriftCheck) => Number(requestedBy === null);
    let hasRoom = await this.lookForRoom();
    for (const check of waiting.toSorted((a, b) => isScheduled(a) - isScheduled(b))) {
      if (signal.aborted) return;
      if (hasRoom && this.runtime.now() >= (this.pausedUntil.get(check.repoId) ?? 0)) {
        await this.start(check).catch((error: unknown) => this.onFault(check, error));
        hasRoom = await this.lookForRoom();
      }
      // Also without room: a pull's run that waits for the same forge leaves none.
      const why = this.outages.whyGiveUp(check);
      if (why !== null) await this.fail(check, why);
    }
  }

  private async lookForRoom(): Promise<boolean> {
    const pool = await this.database.read((tx) => this.pool.read(tx));
    if (pool.slots === 0) this.outages.note(WORKERS, 'No plan worker is running.');
    else this.outages.end(WORKERS);
    return roomForChecks(pool) > 0;
  }

  private async start(check: DriftCheck): Promise<void> {
    const { repoId, projectKey } = check;
    const repository = this.repositories.find(repoId);
    // Before the branch is read, so that an apply and merge in between cannot go unnoticed.
    const standing = await this.database.read((tx) => standingOf(tx, check));
    if (!repository || standing.isApplying) return;
    const { stateVersion, appliedPlanIds } = standing;
    const view = await this.discovery.look(repository);
    if (typeof view === 'string') {
      return this.whileWaiting(check, (tx) =>
        this.checks.end(tx, check, failed(view), { quietly: true }),
      );
    }
    if (check.project === null) return;
    await this.fleet.catchUp();
    const { branch, commitSha, survey, hasPreHooks } = view;
    const target = await survey.target(check.project, []);
    this.outages.end(projectKey);
    const { project, engine, overrides, managedState } = target;
    const { workflow } = this.config.settingsOf(repoId, { ...project, overrides });
    const rule = resolveDrift(this.runtime.settings.repoConfig, repoId, project);
    const problem = whyNotCheckable({ target, workflow, rule, hasPreHooks, standing });
    await this.whileWaiting(check, async (tx) => {
      const seen = { branch, commitSha, stateVersion };
      await tx.update(DriftCheck, check.id, seen);
      if (problem !== null || !engine)
        return this.checks.end(tx, Object.assign(check, seen), failed(problem ?? 'No engine.'));
      if (roomForChecks(await this.pool.read(tx)) === 0) return;
      const { requestedBy: actor } = check;
      const origin = actor === null ? SYSTEM : ({ actor, source: 'api' } as const);
      const runId = await this.runs.startSideRun(tx, { repoId, number: NO_PULL }, 'drift', origin);
      const setup = { engine, overrides, managedState, appliedPlanIds };
      await tx.save(DriftCheck, { id: check.id, runId, setup });
    });
  }

  private async onFault(check: DriftCheck, error: unknown): Promise<void> {
    const why = messageOf(error);
    if (!(error instanceof UnavailableError)) return this.fail(check, why);
    const pauseMs = Math.min(LONGEST_PAUSE_MS, this.runtime.settings.reconcileIntervalMs);
    this.pausedUntil.set(check.repoId, this.runtime.now() + pauseMs);
    this.runtime.logger.warn({ repo: check.repoId }, `A drift check has to wait: ${why}`);
    this.outages.note(check.projectKey, why);
  }

  private fail(check: DriftCheck, why: string): Promise<void> {
    this.outages.end(check.projectKey);
    return this.whileWaiting(check, (tx) => this.checks.end(tx, check, failed(why)));
  }

  /** Another server may have started it, or the look at the branch may have retired its project. */
  private whileWaiting({ id }: DriftCheck, work: (tx: Transaction) => Promise<void>) {
    return this.database.transaction(async (tx) => {
      if (await tx.existsBy(DriftCheck, { id, ...WAITING })) await work(tx);
    });
  }
}
