import { forgeOf } from '#config/forge-host';
import type { ServerSettings } from '#config/settings';
import { repoNameOf } from '#core/repo-name';
import type { Pull } from '#forge/forge';
import { consoleLinks } from '../common/console-links.js';
import { pullName } from '../common/pull-address.js';
import type { DriftFix } from './drift-fix.entity.js';
import { titleOf } from './fix-rules.js';

type Addresses = Pick<ServerSettings, 'publicUrl' | 'forges'>;

/** The repository's page on its forge. */
export function repositoryUrl({ forges }: Addresses, repoId: string): string {
  const forge = forgeOf(forges, repoId);
  return forge ? `${forge.baseUrl}/${repoNameOf(repoId)}` : '';
}

/** A fix as a pull request from the default branch into itself. */
export function pullOf(fix: DriftFix, headSha: string, settings: Addresses): Pull {
  const { number, author, branch } = fix;
  const repo = repoNameOf(fix.repoId);
  return {
    repo,
    number,
    url: consoleLinks(settings)('pulls', fix.id) ?? repositoryUrl(settings, fix.repoId),
    title: titleOf(fix),
    description: `${pullName(number)}: ${titleOf(fix)}`,
    author,
    state: fix.ending ? 'closed' : 'open',
    draft: false,
    labels: [],
    headSha,
    headBranch: branch,
    headRepo: repo,
    origin: 'branch',
    baseBranch: branch,
    defaultBranch: branch,
    updatedAt: fix.endedAt ?? fix.createdAt,
  };
}
