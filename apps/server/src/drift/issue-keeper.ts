import { Injectable, type OnModuleInit } from '@nestjs/common';
import { In } from 'typeorm';
import { ForgeRefusedError } from '#forge/forge';
import { consoleLinks } from '../common/console-links.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { toUrlId } from '../common/url-ids.js';
import { Database, type Transaction } from '../database/database.js';
import { Dispatcher } from '../outbox/dispatcher.js';
import type { Messages } from '../outbox/messages.js';
import { Outbox } from '../outbox/outbox.js';
import { Repositories } from '../repositories/repositories.js';
import { wantsIssue } from './drift-news.js';
import { findingsOf } from './drift-views.js';
import { DriftCheck, DriftWatch } from './drift.entities.js';
import { issueMark, issueText } from './issue-text.js';

/** Brings a project's issue in line with its latest check. It asks the forge first, so it can be repeated. */
@Injectable()
export class IssueKeeper implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly dispatcher: Dispatcher,
    private readonly outbox: Outbox,
    private readonly repositories: Repositories,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  onModuleInit(): void {
    this.dispatcher.handle('drift.issue', (about) =>
      this.sync(about).catch((error: unknown) => {
        // Issues may be switched off for good. The next check tries again.
        if (!(error instanceof ForgeRefusedError)) throw error;
        this.runtime.logger.error(
          { repo: about.repoId },
          `Cannot keep a drift issue. Turn on the repository's issues, and let the bot write them. ${error.message}`,
        );
      }),
    );
  }

  private async sync(about: Messages['drift.issue']): Promise<void> {
    const { repoId, projectKey } = about;
    const repository = this.repositories.find(repoId);
    if (!repository) return;
    const { forge, name } = repository;
    const { text, wanted, isRetired } = await this.database.read((tx) => this.read(tx, projectKey));
    const open = await forge.issues.listOpen(name);
    let issue = open.find(({ body }) => body.trimEnd().endsWith(issueMark(projectKey)));
    if (issue) {
      const last = { title: 'Drift that is no longer checked', body: issue.body };
      await forge.issues.edit(name, issue.number, (!isRetired && text) || last, { close: !wanted });
    } else if (wanted && text) {
      issue = await forge.issues.open(name, text);
    }
    const kept = wanted && issue ? { number: issue.number, url: issue.url } : null;
    await this.database.transaction(async (tx) => {
      const { affected } = await tx.update(DriftWatch, { projectKey }, { issue: kept });
      const isWanted = affected !== 0 && (await this.read(tx, projectKey)).wanted;
      // Whatever ended the need meanwhile did not know of this issue yet.
      if (kept && !isWanted) await this.outbox.syncDriftIssue(tx, about);
    });
  }

  private async read(tx: Transaction, projectKey: string) {
    const { settings } = this.runtime;
    const watch = await tx.findOneBy(DriftWatch, { projectKey });
    const check = await tx.findOne(DriftCheck, {
      where: { projectKey, status: In(['clean', 'differs', 'failed']) },
      order: { createdAt: 'DESC' },
    });
    const url = consoleLinks(settings)('drift/projects', toUrlId(projectKey));
    return {
      text: check && issueText(check, await findingsOf(tx, check.id), url),
      wanted: Boolean(watch && check && wantsIssue(settings.repoConfig, watch, check.counts)),
      isRetired: !watch,
    };
  }
}
