import { Injectable, type OnModuleInit } from '@nestjs/common';
import { proposalIdOf, type PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { Inbox } from '../inbox/inbox.js';
import { Dispatcher } from '../outbox/dispatcher.js';
import { Outbox } from '../outbox/outbox.js';
import { PreHooks } from '../planning/pre-hooks.js';
import { PullFollower } from '../planning/pull-follower.js';
import { Surveyor, type Surveyed } from '../planning/surveyor.js';
import { Proposals } from '../proposals/proposals.js';
import { PullReader } from '../proposals/pull-reader.js';
import { tellIfFetchIsRefused } from '../reports/refused-fetch.js';
import { StatusReporter } from '../reports/status-reporter.js';
import { Repositories, type Repository } from '../repositories/repositories.js';
import { AutoplanAccess } from '../teams/autoplan-access.js';
import { Installation } from '../vault/installation.js';
import { CommentRunner } from './comment-runner.js';
import { ConsoleActions } from './console-actions.js';
import { grammarOptions } from './grammar-options.js';
import { HandledComment } from './handled-comment.entity.js';
import { MergeApplier } from './merge-applier.js';
import { MergeClearance } from './merge-clearance.js';
import { findPendingComments, WEBHOOK_GRACE_MS, type PendingComment } from './pending-comments.js';

/** What every webhook comes down to: read the pull again, follow it, and answer its new commands. */
@Injectable()
export class PullSync implements OnModuleInit {
  constructor(
    private readonly preHooks: PreHooks,
    private readonly database: Database,
    private readonly dispatcher: Dispatcher,
    private readonly outbox: Outbox,
    private readonly inbox: Inbox,
    private readonly installation: Installation,
    private readonly repositories: Repositories,
    private readonly proposals: Proposals,
    private readonly reader: PullReader,
    private readonly surveyor: Surveyor,
    private readonly follower: PullFollower,
    private readonly statuses: StatusReporter,
    private readonly teams: AutoplanAccess,
    private readonly runner: CommentRunner,
    private readonly actions: ConsoleActions,
    private readonly clearance: MergeClearance,
    private readonly applier: MergeApplier,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  onModuleInit(): void {
    this.dispatcher.handle('pull.sync', (pull, delivery) =>
      this.sync(pull).catch(async (error: unknown) => {
        await tellIfFetchIsRefused(
          this.repositories.find(pull.repoId),
          pull.number,
          delivery,
          error,
        );
        throw error;
      }),
    );
    this.dispatcher.handle('pull.sync-later', (pull) =>
      this.database.transaction((tx) => this.outbox.sync(tx, pull)),
    );
  }

  private async sync(pull: PullAddress): Promise<void> {
    const repository = this.repositories.find(pull.repoId);
    if (!repository) return;
    // Commands first, so that the pull is at least as new as any of them.
    const clicks = await this.database.transaction((tx) => this.actions.listPending(tx, pull));
    const pending = await this.readPending(repository, pull);
    const seen = await this.reader.read(repository, pull.number);
    // Another server may be looking after that branch.
    if (
      this.surveyor.ignores(seen) &&
      !(await this.database.transaction((tx) => this.proposals.find(tx, pull)))
    )
      return;
    const surveyed = await this.surveyor.survey(seen);
    const followed = await this.follower.follow(surveyed, (tx) =>
      this.statuses.leaveHead(tx, pull),
    );
    const view = () => this.unlessOver(surveyed, followed);

    if (pending.some(({ awaitsWebhook }) => awaitsWebhook)) {
      await this.database.transaction((tx) => this.outbox.syncLater(tx, pull, WEBHOOK_GRACE_MS));
    }
    let heldUp = false;
    for (const comment of pending) {
      // Commands keep their order, but `cancel` is how people end the wait.
      if (heldUp && !isCancel(comment)) continue;
      if (comment.awaitsWebhook || !(await this.runner.run(await view(), comment, followed)))
        heldUp = true;
    }
    // A click names its plan, so it means the same whatever runs before it.
    for (const action of clicks) await this.actions.run(await view(), action, followed);
    if (!followed) return;
    const last = await view();
    await this.clearance.refresh(last);
    // A command that waits may be the one to call it off.
    if (!heldUp) await this.applier.applyWhatIsDue(last);
    // Last, since a `plan` among those commands has started them itself.
    if (await this.mayRunHooks(last)) await this.preHooks.startIfDue(last);
  }

  /** A merged pull can end in the middle of a sync, and is from then on like any closed one. */
  private async unlessOver(view: Surveyed, followed: boolean): Promise<Surveyed> {
    if (!view.merge || !followed) return view;
    const { awaited } = await this.database.read((tx) => this.proposals.get(tx, view));
    return awaited
      ? view
      : { ...view, survey: null, problem: null, hooks: undefined, merge: undefined };
  }

  /** Once hooks have run on a head, someone who may plan has let its code run. */
  private async mayRunHooks(view: Surveyed): Promise<boolean> {
    const { hooks } = view;
    if (!hooks || hooks.isCurrent || hooks.runs.length > 0) return true;
    return this.teams.admitsHooks(view, hooks.baseSha);
  }

  private async readPending(
    { forge, name }: Repository,
    pull: PullAddress,
  ): Promise<PendingComment[]> {
    const proposalId = proposalIdOf(pull);
    const listed = await forge.listComments({ repo: name, number: pull.number });
    const stored = await this.database.transaction(async (tx) => ({
      delivered: await this.inbox.commentsOn(tx, proposalId),
      handledIds: new Set(
        (await tx.findBy(HandledComment, { proposalId })).map(({ commentId }) => commentId),
      ),
    }));
    return findPendingComments(
      { ...stored, listed, installedAt: this.installation.installedAt, now: this.runtime.now() },
      grammarOptions(this.runtime.settings, forge),
    );
  }
}

function isCancel({ parsed }: PendingComment): boolean {
  return parsed.kind === 'command' && parsed.command.name === 'cancel';
}
