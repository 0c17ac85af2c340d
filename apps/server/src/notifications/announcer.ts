import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { refOf, type ProjectRef } from '#core/project';
import type { ApplyOutcome } from '#core/states';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import type { News } from '../outbox/news.js';
import { Outbox } from '../outbox/outbox.js';
import type { Plan } from '../plans/plan.entity.js';
import type { Proposal } from '../proposals/proposal.entity.js';
import { Proposals } from '../proposals/proposals.js';
import { Batch } from '../runs/batch.entity.js';
import type { Run } from '../runs/run.entity.js';
import { receiversOf } from './delivery-rules.js';

/** Queues news for the receivers in `webhooks`, in the transaction that makes it true. */
@Injectable()
export class Announcer {
  constructor(
    private readonly proposals: Proposals,
    private readonly outbox: Outbox,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async applyEnded(tx: Transaction, run: Run, plan: Plan, outcome: ApplyOutcome): Promise<void> {
    const { outgoingWebhooks } = this.runtime.settings.http;
    if (outgoingWebhooks.length === 0) return;
    const { number, url, author, headBranch } = await this.proposals.get(tx, plan);
    const { origin } = await tx.findOneByOrFail(Batch, { id: run.batchId });
    // A late result may find the pull at another head.
    const { headSha, baseBranch } = plan.basis;
    const news: News = {
      event: 'apply',
      repoId: plan.repoId,
      project: refOf(plan),
      outcome,
      user: origin.actor,
      pull: { number, url, author, headSha, headBranch, baseBranch },
    };
    await this.announce(tx, news);
  }

  async mergedUnapplied(tx: Transaction, proposal: Proposal, projects: ProjectRef[]) {
    const { repoId, number, url, author, headSha, headBranch, baseBranch } = proposal;
    const pull = { number, url, author, headSha, headBranch, baseBranch };
    const merge = { mergedBy: proposal.awaited?.by ?? null, mergedSha: proposal.mergedSha ?? null };
    for (const project of projects.length > 0 ? projects : [null])
      await this.announce(tx, { event: 'unapplied', repoId, project, pull, ...merge });
  }

  async announce(tx: Transaction, news: News): Promise<void> {
    for (const receiver of receiversOf(this.runtime.settings.http.outgoingWebhooks, news))
      await this.outbox.sendNews(tx, { id: `msg_${randomUUID()}`, receiver, failures: 0, news });
  }
}
