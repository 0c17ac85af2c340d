import { Injectable } from '@nestjs/common';
import { forgeOf } from '#config/forge-host';
import { whereToGive } from '#config/forge-secret-flags';
import { parseComment } from '#core/comment/parse-comment';
import { sha256 } from '#core/digest';
import type { Forge, WebhookEvent, WebhookRequest } from '#forge/forge';
import { grammarOptions } from '../commands/grammar-options.js';
import { proposalIdOf } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { GroupCommit } from '../database/group-commit.js';
import { Inbox } from '../inbox/inbox.js';
import { Dispatcher } from '../outbox/dispatcher.js';
import { Outbox } from '../outbox/outbox.js';
import { Proposals } from '../proposals/proposals.js';
import { NO_PULL } from '../proposals/push.entity.js';
import { Pushers } from '../proposals/pushers.js';
import { resendStatuses } from '../reports/resend-statuses.js';
import { Repositories } from '../repositories/repositories.js';

/** A forge may send the webhook a moment before its queue shows the commit. */
const QUEUE_LAG_MS = 5000;
/** Node accepts one connection in a turn of its loop, so a commit in every turn would cap the rate. */
const GATHER_MS = 10;

export interface Receipt {
  outcome: 'accepted' | 'ignored' | 'invalid' | 'forbidden';
  message: string;
}

/** Verifies and stores a webhook. Everything else happens after it is answered. */
@Injectable()
export class WebhookReceiver {
  private readonly commits: GroupCommit;

  constructor(
    database: Database,
    private readonly repositories: Repositories,
    private readonly inbox: Inbox,
    private readonly outbox: Outbox,
    private readonly dispatcher: Dispatcher,
    private readonly proposals: Proposals,
    private readonly pushers: Pushers,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {
    this.commits = new GroupCommit(database);
  }

  async receive(request: WebhookRequest): Promise<Receipt> {
    for (const forge of this.repositories.forges) {
      const reading = forge.readWebhook(request);
      switch (reading.outcome) {
        case 'not-mine':
          continue;
        case 'bad-signature':
          return this.refuseSignature(forge);
        case 'malformed':
          return this.refuse('invalid', `The payload cannot be read: ${reading.reason}`);
        case 'ignored':
          return { outcome: 'ignored', message: `Ignored: ${reading.reason}` };
        case 'event':
          return this.accept(forge, reading.event, sha256(request.body));
      }
    }
    return this.refuse(
      'invalid',
      'This is not a webhook from a forge that the server is configured for.',
    );
  }

  private async accept(forge: Forge, event: WebhookEvent, id: string): Promise<Receipt> {
    if (event.host !== forge.host) {
      return this.refuse(
        'forbidden',
        `The payload is for ${event.host}, but the server is configured for ${forge.host}.`,
      );
    }
    const repoId = `${forge.host}/${event.repo}`;
    if (!this.repositories.find(repoId)) {
      return this.refuse('forbidden', `${repoId} is not allowed. Add it to --repo-allowlist.`);
    }
    const { flood } = this.dispatcher;
    flood.note();
    const keep = async (tx: Transaction) => {
      await this.repositories.remember(tx, repoId);
      await this.store(tx, forge, repoId, event, id);
    };
    await this.commits.add(keep, flood.isOn ? GATHER_MS : 0);
    return { outcome: 'accepted', message: 'Accepted.' };
  }

  private async store(
    tx: Transaction,
    forge: Forge,
    repoId: string,
    event: WebhookEvent,
    id: string,
  ) {
    if (event.kind === 'queue' || event.kind === 'checks') {
      await this.inbox.store(tx, { id, proposalId: null, event });
      if (event.kind === 'queue') return this.checkQueue(tx, repoId, event.branch);
      for (const open of await this.proposals.listOpen(tx, repoId))
        if (open.headSha === event.sha) await resendStatuses(tx, this.outbox, open);
      return;
    }
    const pull = { repoId, number: event.kind === 'branch' ? NO_PULL : event.number };
    const proposalId = event.kind === 'branch' ? null : proposalIdOf(pull);
    if (event.kind === 'comment') {
      const isForUs =
        parseComment(event.comment.body, grammarOptions(this.runtime.settings, forge)).kind !==
        'ignored';
      // Of other comments we keep only that they were no command, in case someone edits them into one.
      const comment = isForUs ? event.comment : { ...event.comment, body: '' };
      await this.inbox.store(tx, { id, proposalId, event: { ...event, comment } });
      if (!isForUs) return;
      await this.outbox.sync(tx, pull);
      if (this.runtime.settings.conversation.reaction)
        await this.outbox.react(tx, pull, comment.id);
      return;
    }
    await this.inbox.store(tx, { id, proposalId, event });
    if (event.kind === 'pull' && event.lacksStatuses) await resendStatuses(tx, this.outbox, pull);
    if (event.kind === 'pull' && event.mayBeQueuedOn)
      await this.checkQueue(tx, repoId, event.mayBeQueuedOn);
    const affected =
      event.kind === 'pull'
        ? [pull]
        : (await this.proposals.listOpen(tx, repoId)).filter(
            ({ baseBranch }) => baseBranch === event.branch,
          );
    // A fast-forward merge pushes a pull's head to its base, which does not make the merger a pusher.
    const isMerge = affected.some((one) => 'headSha' in one && one.headSha === event.push?.sha);
    if (event.push && !isMerge) await this.pushers.record(tx, pull, [event.push]);
    for (const target of affected) await this.outbox.sync(tx, target);
  }

  private async checkQueue(tx: Transaction, repoId: string, branch: string) {
    await this.outbox.checkQueue(tx, { repoId, branch });
    await this.outbox.checkQueueLater(tx, { repoId, branch }, QUEUE_LAG_MS);
  }

  private refuseSignature({ host }: Forge): Receipt {
    const account = forgeOf(this.runtime.settings.forges, `${host}/`);
    const place = account ? `, which is in ${whereToGive(account, 'webhook-secret')}` : '';
    const remedy = `Give the webhook the server's secret${place}.`;
    return this.refuse('invalid', `The signature is wrong. ${remedy}`);
  }

  private refuse(outcome: 'invalid' | 'forbidden', message: string): Receipt {
    this.runtime.logger.warn(`Refused a webhook. ${message}`);
    return { outcome, message };
  }
}
