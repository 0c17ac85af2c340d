import { Injectable, type OnModuleInit } from '@nestjs/common';
import { hasLabel } from '#config/conversation-settings';
import { findMergeBlockers, mayPassSoon, type MergeBlocker } from '#core/gate/merge-gate';
import { ForgeRefusedError, type Pull } from '#forge/forge';
import { isDriftFix } from '../common/pull-address.js';
import { describeObstacle } from '../proposals/merge-obstacles.js';
import { AuditLog } from '../audit/audit-log.js';
import { pullSubject } from '../audit/subjects.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { Freeze } from '../freeze/freeze.js';
import { Dispatcher } from '../outbox/dispatcher.js';
import type { Delivery, Messages } from '../outbox/messages.js';
import { Outbox } from '../outbox/outbox.js';
import { ProjectConfig } from '../planning/project-config.js';
import { Proposals } from '../proposals/proposals.js';
import { Repositories, type Repository } from '../repositories/repositories.js';
import { Batch } from '../runs/batch.entity.js';
import { Run } from '../runs/run.entity.js';
import { deleteMergedBranch } from './automerge-branch.js';
import { StatusReporter } from './status-reporter.js';

type Order = Messages['pull.merge'];

const RETRY_DELAYS_MS = [1000, 2000, 4000, 8000];
const QUEUED_POLL_MS = 60_000;

/** Merges a pull once all its projects are applied. */
@Injectable()
export class Automerge implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly dispatcher: Dispatcher,
    private readonly outbox: Outbox,
    private readonly repositories: Repositories,
    private readonly proposals: Proposals,
    private readonly config: ProjectConfig,
    private readonly statuses: StatusReporter,
    private readonly freeze: Freeze,
    private readonly audit: AuditLog,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  onModuleInit(): void {
    this.dispatcher.handle('pull.merge', (order, delivery) => this.deliver(order, delivery));
  }

  /** For a batch that has left nothing to apply. Null if the pull is not to be merged. */
  async orderFor(tx: Transaction, batch: Batch, pull: Pull): Promise<Order | null> {
    const { automerge, stopLabels } = this.runtime.settings.conversation;
    if (isDriftFix(pull)) return null;
    if (batch.automerge?.disabled || hasLabel(pull, stopLabels.automerge)) return null;
    const settings = (await this.proposals.members(tx, batch)).flatMap(({ plan }) =>
      plan ? this.config.settingsOf(plan.repoId, plan) : [],
    );
    if (settings.length === 0 || !settings.every((one) => one.automerge ?? automerge)) return null;
    const { number, headSha, baseBranch } = pull;
    const deleteBranch = settings.every((one) => one.deleteSourceBranch);
    const { repoId, id: batchId } = batch;
    return { repoId, number, batchId, headSha, baseBranch, deleteBranch, tries: 0 };
  }

  /** The apply that caused these plans, if only they kept the pull from being all applied. */
  async findApplyBehind(tx: Transaction, replans: Batch): Promise<Batch | null> {
    if (!replans.causes.includes('dependency')) return null;
    const plans = (await this.proposals.members(tx, replans)).flatMap(({ plan }) => plan ?? []);
    const keys = plans.flatMap((plan) => (plan.batchId === replans.id ? plan.dependencyKeys : []));
    const last = await tx.findOne(Run, {
      where: { proposalId: replans.proposalId, phase: 'apply', status: 'finished' },
      order: { endedAt: 'DESC' },
    });
    if (!last) return null;
    const runs = await tx.findBy(Run, { batchId: last.batchId, status: 'finished' });
    const isCause = plans.some(
      ({ id, projectKey }) => keys.includes(projectKey) && runs.some(({ planId }) => planId === id),
    );
    return isCause && (await this.statuses.isAllApplied(tx, replans))
      ? tx.findOneBy(Batch, { id: last.batchId })
      : null;
  }

  private async deliver(order: Order, { isRetry }: Delivery): Promise<void> {
    const repository = this.repositories.find(order.repoId);
    if (!repository) return;
    const pull = await repository.forge.getPull({ repo: repository.name, number: order.number });
    if (order.queued) return this.awaitQueue(repository, pull, order);
    // Someone was quicker, unless this is our own merge, whose answer was lost.
    if (pull.state === 'merged' && !isRetry) return;
    const batch = await this.database.read((tx) =>
      tx.findOneByOrFail(Batch, { id: order.batchId }),
    );
    const place =
      (pull.state === 'open' && (await repository.forge.queues?.placeOf(pull))) || 'none';
    if (place === 'queued' && !isRetry) return this.awaitQueue(repository, pull, order);
    const queued = place !== 'none';
    const blockers =
      pull.state === 'merged' || place === 'queued'
        ? []
        : await this.tryMerge(repository, pull, order, batch, queued);
    const deletes = blockers.length === 0 && order.deleteBranch;
    if (deletes && !queued) await deleteMergedBranch(repository, pull, this.runtime.logger);

    await this.database.transaction(async (tx) => {
      const delayMs = RETRY_DELAYS_MS[order.tries];
      if (blockers.length > 0 && mayPassSoon(blockers) && delayMs !== undefined)
        return this.outbox.merge(tx, { ...order, tries: order.tries + 1 }, delayMs);
      await this.audit.record(tx, {
        ...batch.origin,
        action: 'pull.automerge',
        outcome: blockers.length === 0 ? 'ok' : 'refused',
        subject: { ...pullSubject(order), commit: order.headSha },
        details: { blockers, ...(queued && { queued }) },
      });
      if (deletes && queued) await this.followQueue(tx, order);
      return blockers.length === 0
        ? this.outbox.sync(tx, order)
        : this.outbox.notify(tx, order, { kind: 'not-merged', blockers });
    });
  }

  private async tryMerge(
    { forge }: Repository,
    pull: Pull,
    order: Order,
    batch: Batch,
    byQueue: boolean,
  ): Promise<MergeBlocker[]> {
    const { stopLabels, automergeMethod } = this.runtime.settings.conversation;
    try {
      const obstacles =
        pull.state === 'open' ? await forge.findMergeObstacles(pull, () => false) : [];
      const blockers = await this.database.read(async (tx) =>
        findMergeBlockers({
          isAsApplied:
            pull.state === 'open' &&
            pull.headSha === order.headSha &&
            pull.baseBranch === order.baseBranch,
          hasStopLabel: hasLabel(pull, stopLabels.automerge),
          isAllApplied: await this.statuses.isAllApplied(tx, order),
          isFrozen: (await this.freeze.find(tx)) !== null,
          obstacles: obstacles.map(describeObstacle),
        }),
      );
      if (blockers.length > 0) return blockers;
      const method = batch.automerge?.method ?? automergeMethod;
      await (byQueue ? forge.queues?.add(pull, method) : forge.actions.merge(pull, method));
      return [];
    } catch (error) {
      if (!(error instanceof ForgeRefusedError)) throw error;
      return [{ kind: 'forge-refused', text: error.message }];
    }
  }

  /** Deleting the branch of a queued pull would close it, so that waits for the merge. */
  private async awaitQueue(repository: Repository, pull: Pull, order: Order): Promise<void> {
    if (!order.deleteBranch || pull.headSha !== order.headSha) return;
    const isQueued = (await repository.forge.queues?.placeOf(pull)) === 'queued';
    if (pull.state === 'open' && isQueued)
      return this.database.transaction((tx) => this.followQueue(tx, order));
    // Read again, since it may have left the queue by being merged just now.
    const latest = await repository.forge.getPull(pull);
    if (latest.state === 'merged')
      await deleteMergedBranch(repository, latest, this.runtime.logger);
  }

  private followQueue(tx: Transaction, order: Order): Promise<void> {
    const delayMs = Math.min(1000 * 2 ** order.tries, QUEUED_POLL_MS);
    return this.outbox.merge(tx, { ...order, queued: true, tries: order.tries + 1 }, delayMs);
  }
}
