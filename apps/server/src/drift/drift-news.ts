import { Injectable } from '@nestjs/common';
import { driftRulesOf, resolveDrift } from '#config/resolve-drift';
import type { ServerRepoConfig } from '#config/settings';
import { shortened } from '#core/comment/markdown';
import { countFindings, type DriftCounts } from '#core/drift';
import { consoleLinks } from '../common/console-links.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { toUrlId } from '../common/url-ids.js';
import type { Transaction } from '../database/database.js';
import { Announcer } from '../notifications/announcer.js';
import { Outbox } from '../outbox/outbox.js';
import { DriftWatch, type DriftCheck } from './drift.entities.js';
import { newsDigest, type Verdict } from './verdict.js';

const MOST_FINDINGS = 50;
const FAILURE_LENGTH = 1000;

/** `counts` is null for a check that failed. What no apply would change needs no issue. */
export function wantsIssue(
  config: ServerRepoConfig,
  { repoId, project }: Pick<DriftWatch, 'repoId' | 'project'>,
  counts: DriftCounts | null,
): boolean {
  const rules = project ? [resolveDrift(config, repoId, project)] : driftRulesOf(config, repoId);
  return rules.some((rule) => rule?.issue) && (!counts || counts.outside + counts.unapplied > 0);
}

/** Tells people of a check, if it found something other than what they last heard. */
@Injectable()
export class DriftNews {
  constructor(
    private readonly announcer: Announcer,
    private readonly outbox: Outbox,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async tell(tx: Transaction, check: DriftCheck, verdict: Verdict): Promise<void> {
    const { settings } = this.runtime;
    const { id, projectKey, repoId, project, branch, commitSha } = check;
    const watch = await tx.findOneByOrFail(DriftWatch, { projectKey });
    const toldDigest = newsDigest(verdict);
    const isNews = toldDigest !== watch.toldDigest;
    const found = 'findings' in verdict ? verdict : null;
    const counts = found && countFindings(found.findings);
    const wanted = wantsIssue(settings.repoConfig, watch, counts);
    if (wanted ? isNews || !watch.issue : watch.issue)
      await this.outbox.syncDriftIssue(tx, { repoId, projectKey });
    if (!isNews) return;
    await tx.update(DriftWatch, { projectKey }, { toldDigest });
    await this.announcer.announce(tx, {
      event: 'drift',
      repoId,
      project,
      branch,
      commitSha,
      checkId: id,
      url: consoleLinks(settings)('drift/projects', toUrlId(projectKey)) ?? null,
      status: found ? (toldDigest === null ? 'resolved' : 'drifted') : 'failed',
      failure: 'failure' in verdict ? shortened(verdict.failure.trim(), FAILURE_LENGTH) : null,
      counts,
      planned: found?.planned ?? null,
      findings: (found?.findings ?? []).slice(0, MOST_FINDINGS).map((finding) => {
        const { address, cause, gone, attributes } = finding;
        return { address, cause, gone, attributes: attributes.map(({ path }) => path) };
      }),
    });
  }
}
