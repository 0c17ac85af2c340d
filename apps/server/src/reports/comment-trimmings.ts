import { Injectable, type OnModuleInit } from '@nestjs/common';
import { IsNull } from 'typeorm';
import { ForgeRefusedError } from '#forge/forge';
import { ForgeBudget } from '../budget/forge-budget.js';
import { proposalIdOf, type PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { IsSet } from '../database/is-set.js';
import { Dispatcher } from '../outbox/dispatcher.js';
import type { Messages } from '../outbox/messages.js';
import { Plan } from '../plans/plan.entity.js';
import { Proposals } from '../proposals/proposals.js';
import { Repositories } from '../repositories/repositories.js';
import { Batch } from '../runs/batch.entity.js';

/**
 * Reactions and folding. Nothing depends on them, so a refusal is logged and not retried. When the
 * budget is low a reaction is dropped, and folding is left for the next plan.
 */
@Injectable()
export class CommentTrimmings implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly dispatcher: Dispatcher,
    private readonly repositories: Repositories,
    private readonly proposals: Proposals,
    private readonly budget: ForgeBudget,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  onModuleInit(): void {
    this.dispatcher.handle('comment.react', (comment) => this.react(comment));
    this.dispatcher.handle('comments.fold', (pull) => this.fold(pull));
  }

  private async react({ repoId, number, commentId }: Messages['comment.react']): Promise<void> {
    const repository = this.repositories.find(repoId);
    const { reaction } = this.runtime.settings.conversation;
    if (!repository || reaction === null) return;
    await this.budget.ifRoom('progress', () =>
      repository.forge.actions
        .react(repository.name, commentId, reaction, number)
        .catch(this.logRefusal('--emoji-reaction')),
    );
  }

  private async fold(pull: PullAddress): Promise<void> {
    const repository = this.repositories.find(pull.repoId);
    if (!repository) return;
    const outdated = await this.database.read((tx) => this.findOutdated(tx, pull));
    for (const [batchId, commentId] of outdated) {
      const waitMs = await this.budget.ifRoom('progress', () =>
        repository.forge.actions
          .fold(repository.name, commentId, pull.number)
          .catch(this.logRefusal('--hide-prev-plan-comments')),
      );
      if (waitMs !== null) return;
      const foldedAt = this.runtime.now();
      await this.database.transaction((tx) => tx.update(Batch, batchId, { foldedAt }));
    }
  }

  /** Comments by batch. One stays open while any of its plans is still its project's latest. */
  private async findOutdated(tx: Transaction, pull: PullAddress): Promise<Map<string, number>> {
    const proposalId = proposalIdOf(pull);
    const unfolded = await tx.findBy(Batch, { proposalId, phase: 'plan', foldedAt: IsNull() });
    const candidates = new Set(unfolded.map(({ id }) => id));
    for (const { plan } of await this.proposals.members(tx, pull)) {
      if (plan) candidates.delete(plan.batchId);
    }
    const published = await tx.find(Plan, {
      select: { id: true, batchId: true, commentId: true },
      where: { proposalId, commentId: IsSet() },
    });
    return new Map(
      published.flatMap(({ batchId, commentId }) =>
        commentId !== null && candidates.has(batchId) ? [[batchId, commentId]] : [],
      ),
    );
  }

  private logRefusal(flag: string) {
    return (error: unknown) => {
      if (!(error instanceof ForgeRefusedError)) throw error;
      this.runtime.logger.warn(`${flag} had no effect. ${error.message}`);
    };
  }
}
