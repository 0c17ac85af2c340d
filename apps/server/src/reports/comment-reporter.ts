import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { Pull } from '#forge/forge';
import { AuditLog } from '../audit/audit-log.js';
import { consoleLinks, type LinkTo } from '../common/console-links.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { Dispatcher } from '../outbox/dispatcher.js';
import type { Delivery, Messages } from '../outbox/messages.js';
import { Outbox } from '../outbox/outbox.js';
import { PostHooks } from '../planning/post-hooks.js';
import { ProjectConfig } from '../planning/project-config.js';
import type { Plan } from '../plans/plan.entity.js';
import { Plans } from '../plans/plans.js';
import { Proposals } from '../proposals/proposals.js';
import { Repositories, type Repository } from '../repositories/repositories.js';
import { Batch } from '../runs/batch.entity.js';
import { Runs } from '../runs/runs.js';
import { Automerge } from './automerge.js';
import { PlanPublisher } from './plan-publisher.js';
import { postOnce } from './post-once.js';
import { isSilenced } from './silence.js';
import { StatusReporter } from './status-reporter.js';
import { applyComment, type AppliedEntry, type ApplyReport } from './text/apply-comment.js';
import { sayWith, type Say } from './text/markdown.js';
import { noticeText } from './text/notice-text.js';
import { VerboseLogs } from './verbose-logs.js';

@Injectable()
export class CommentReporter implements OnModuleInit {
  private readonly say: Say;
  private readonly linkTo: LinkTo;

  constructor(
    private readonly postHooks: PostHooks,
    private readonly database: Database,
    private readonly dispatcher: Dispatcher,
    private readonly repositories: Repositories,
    private readonly proposals: Proposals,
    private readonly plans: Plans,
    private readonly runs: Runs,
    private readonly publisher: PlanPublisher,
    private readonly statuses: StatusReporter,
    private readonly automerge: Automerge,
    private readonly verbose: VerboseLogs,
    private readonly outbox: Outbox,
    private readonly config: ProjectConfig,
    private readonly audit: AuditLog,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {
    this.say = sayWith(runtime.settings.executableName);
    this.linkTo = consoleLinks(runtime.settings);
  }

  onModuleInit(): void {
    this.dispatcher.handle('notice.post', (message, delivery) =>
      this.postNotice(message, delivery),
    );
    this.dispatcher.handle('batch.report', async ({ batchId }, delivery) => {
      await this.reportBatch(batchId, delivery);
      await this.postHooks.follow(batchId);
    });
  }

  private async postNotice(
    { repoId, number, notice }: Messages['notice.post'],
    delivery: Delivery,
  ) {
    const repository = this.repositories.find(repoId);
    if (!repository) return;
    const members = await this.database.read((tx) =>
      this.proposals.members(tx, { repoId, number }),
    );
    if (isSilenced(notice, this.runtime.settings.conversation.silence, members.length > 0)) return;
    await postOnce(repository, number, delivery, () => noticeText(notice, this.say));
  }

  private async reportBatch(id: string, delivery: Delivery): Promise<void> {
    const batch = await this.database.transaction((tx) => tx.findOneByOrFail(Batch, { id }));
    const repository = this.repositories.find(batch.repoId);
    if (!repository) return;
    if (batch.phase === 'plan') {
      await this.publisher.publish(repository, batch, delivery);
      return this.mergeIfOnlyConfirmed(repository, batch);
    }
    const report = await this.database.transaction((tx) => this.draftApply(tx, batch));
    // All of it was cancelled by a command that has had its own reply.
    if (report.applied.length + report.refusals.length === 0) return;
    await this.verbose.attach(
      batch,
      report.applied.filter(({ output }) => output !== ''),
    );
    const pull = report.complete ? await this.readIfAsWeKnowIt(repository, batch) : null;
    const merge =
      pull && report.applied.length > 0
        ? await this.database.read((tx) => this.automerge.orderFor(tx, batch, pull))
        : null;
    const resultCommentId = await postOnce(repository, batch.number, delivery, (limit) =>
      applyComment({ ...report, complete: pull !== null, merges: merge !== null }, this.say, limit),
    );
    await this.database.transaction(async (tx) => {
      await tx.update(Batch, id, { resultCommentId });
      if (!merge) return;
      await this.outbox.refreshStatuses(tx, batch);
      await this.outbox.merge(tx, merge);
    });
  }

  /** An apply's dependants may turn out to have no changes, and then no further apply comes. */
  private async mergeIfOnlyConfirmed(repository: Repository, replans: Batch): Promise<void> {
    const batch = await this.database.read((tx) => this.automerge.findApplyBehind(tx, replans));
    const pull = batch && (await this.readIfAsWeKnowIt(repository, batch));
    if (!batch || !pull) return;
    await this.database.transaction(async (tx) => {
      const merge = await this.automerge.orderFor(tx, batch, pull);
      if (merge) await this.outbox.merge(tx, merge);
    });
  }

  /** A push, merge or close during the apply is not in our records yet. */
  private async readIfAsWeKnowIt({ forge, name }: Repository, batch: Batch): Promise<Pull | null> {
    const known = await this.database.transaction((tx) => this.proposals.get(tx, batch));
    const pull = await forge.getPull({ repo: name, number: batch.number });
    const { state, headSha, baseBranch } = pull;
    return state === 'open' && headSha === known.headSha && baseBranch === known.baseBranch
      ? pull
      : null;
  }

  private isQuiet(plan: Plan): boolean {
    return this.config.settingsOf(plan.repoId, plan).silenceComments.includes('apply');
  }

  private async draftApply(tx: Transaction, batch: Batch): Promise<ApplyReport> {
    const applied: AppliedEntry[] = [];
    for (const run of await this.runs.listStartedWithOutput(tx, batch.id)) {
      const plan = await this.plans.get(tx, run.planId);
      if (plan.apply)
        applied.push({
          project: plan,
          runId: run.id,
          url: this.linkTo('runs', run.id),
          apply: plan.apply,
          output: this.isQuiet(plan) ? '' : (run.output ?? ''),
        });
    }
    return {
      origin: batch.origin,
      applied,
      refusals: batch.refusals,
      complete: await this.statuses.isAllApplied(tx, batch),
      auditHead: await this.audit.checkpoint(tx),
    };
  }
}
