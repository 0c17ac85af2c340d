import { Injectable } from '@nestjs/common';
import { resolveHooks } from '#config/resolve-hooks';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { HookRecords } from '../hooks/hook-records.js';
import { causeOf } from '../hooks/hook-rules.js';
import { HookRun } from '../hooks/hook-run.entity.js';
import { Plan } from '../plans/plan.entity.js';
import { Plans } from '../plans/plans.js';
import { Proposals } from '../proposals/proposals.js';
import { Batch } from '../runs/batch.entity.js';
import { Run } from '../runs/run.entity.js';

interface Ending {
  /** Its checkout is the hooks'. */
  plan: Plan | null | undefined;
  hasErrors: boolean;
}

/** Starts the post hooks of a batch that has been reported, once. */
@Injectable()
export class PostHooks {
  constructor(
    private readonly database: Database,
    private readonly records: HookRecords,
    private readonly plans: Plans,
    private readonly proposals: Proposals,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async follow(batchId: string): Promise<void> {
    if (!this.runtime.settings.repoConfig.repos.some(({ hooks }) => hooks?.post.length)) return;
    await this.database.transaction(async (tx) =>
      this.start(tx, await tx.findOneByOrFail(Batch, { id: batchId })),
    );
  }

  private async start(tx: Transaction, batch: Batch): Promise<void> {
    const { repoConfig } = this.runtime.settings;
    const { proposalId, repoId, number, phase: command } = batch;
    const cause = causeOf('batch', batch.id);
    if (await tx.existsBy(HookRun, { proposalId, cause })) return;
    const { plan, hasErrors } =
      command === 'plan' ? await this.ofPlans(tx, batch) : await this.ofApplies(tx, batch);
    if (!plan) return;

    const { baseSha, commitSha, hookFilesId } = plan;
    const { headSha, baseBranch } = plan.basis;
    const occasion = { when: 'post', command, projectName: null, hasErrors } as const;
    if (resolveHooks(repoConfig, { repoId, baseBranch }, occasion).length === 0) return;
    const hasFiles =
      hookFilesId && (await tx.existsBy(HookRun, { proposalId, filesId: hookFilesId }));
    const source = { repoId, number, headSha, baseBranch, baseSha, commitSha };
    const args = command === 'plan' ? plan.args : [];
    const filesId = hasFiles ? hookFilesId : null;
    await this.records.start(
      tx,
      { ...source, key: null, cause, occasion, args, filesId },
      batch.origin,
    );
  }

  /** Plans that were superseded before anyone saw them are not followed. */
  private async ofPlans(tx: Transaction, batch: Batch): Promise<Ending> {
    const plans = await tx.findBy(Plan, { batchId: batch.id });
    const told = plans.filter(({ commentId }) => commentId !== null);
    return { plan: told[0], hasErrors: told.some(({ counts }) => counts === null) };
  }

  private async ofApplies(tx: Transaction, batch: Batch): Promise<Ending> {
    const runs = await tx.find(Run, { where: { batchId: batch.id }, order: { position: 'ASC' } });
    const plans: Plan[] = [];
    let hasErrors = batch.refusals.length > 0;
    for (const run of runs) {
      const plan = await this.plans.get(tx, run.planId);
      plans.push(plan);
      hasErrors ||= run.status !== 'finished' || plan.apply?.outcome !== 'applied';
    }
    const members = await this.proposals.members(tx, batch);
    return { plan: plans[0] ?? members.find(({ plan }) => plan)?.plan, hasErrors };
  }
}
