import type { z } from 'zod';
import type { pullRef } from '#api/common';
import type { planSummary } from '#api/plans';
import { refOf } from '#core/project';
import { iso, isoOrNull } from '../common/iso-time.js';
import { proposalIdOf, type PullAddress } from '../common/pull-address.js';
import { toUrlId } from '../common/url-ids.js';
import type { Transaction } from '../database/database.js';
import type { Plan } from '../plans/plan.entity.js';
import { Proposal } from '../proposals/proposal.entity.js';

// Records as the API shows them wherever they appear.

export async function viewPull(
  tx: Transaction,
  pull: PullAddress,
): Promise<z.output<typeof pullRef>> {
  const proposal = await tx.findOneByOrFail(Proposal, { id: proposalIdOf(pull) });
  const {
    id,
    repoId: repo,
    number,
    title,
    url,
    author,
    state,
    headSha,
    headBranch,
    baseBranch,
  } = proposal;
  return {
    id: toUrlId(id),
    repo,
    number,
    title,
    url,
    author,
    state,
    awaitsApply: Boolean(proposal.awaited),
    headSha,
    headBranch,
    baseBranch,
  };
}

export async function viewPlan(tx: Transaction, plan: Plan): Promise<z.output<typeof planSummary>> {
  const { id, status, voidedBy, preview, counts } = plan;
  return {
    id,
    status,
    voidedBy,
    preview,
    counts,
    pull: await viewPull(tx, plan),
    project: refOf(plan),
    projectId: toUrlId(plan.projectKey),
    headSha: plan.basis.headSha,
    applyOutcome: plan.apply?.outcome ?? null,
    createdAt: iso(plan.createdAt),
    expiresAt: isoOrNull(plan.expiresAt),
  };
}

/** Comment Markdown as the API's prose, which has no headings, emoji or code blocks. */
export function asProse(markdown: string): string {
  return markdown
    .replaceAll(/^#+ .*|^`{3,}\w*$/gm, '')
    .replaceAll(/^:warning: /gm, '')
    .trim();
}
