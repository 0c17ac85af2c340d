import { Injectable } from '@nestjs/common';
import { entriesFor, resolveRepo } from '#config/resolve';
import { refOf } from '#core/project';
import { ForgeRefusedError, type MergedPull, type Pull } from '#forge/forge';
import { CommitMissingError } from '#git/mirror';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { isSettled } from '../plans/plan-rules.js';
import { Plan } from '../plans/plan.entity.js';
import type { AwaitedMerge } from '../proposals/awaited-merge.js';
import type { Proposal } from '../proposals/proposal.entity.js';
import { Proposals } from '../proposals/proposals.js';
import type { PullView } from '../proposals/pull-reader.js';
import { Installation } from '../vault/installation.js';
import { InstallationRecord } from '../vault/installation.entity.js';
import { findAppliedByOthers } from './applied-commits.js';
import { commitToPlan, isAfterMerge } from './merge-rules.js';
import { ProjectConfig } from './project-config.js';
import { isMergedAsKnown } from './pull-transition.js';

/** The commits that stand in for the head and the base of a merged pull. */
export interface MergeSpan {
  beforeSha: string;
  mergedSha: string;
  /** The merged commit, or a later one of its branch. */
  commitSha: string;
}

export interface MergeView {
  awaited: AwaitedMerge;
  /** Null if the branch does not have the merge. */
  span: MergeSpan | null;
}

/** Forges round their times down. */
const SECOND_MS = 1000;

export function mayApplyTo({ settings }: Runtime, repoId: string, pull: MergedPull): boolean {
  const { branch } = resolveRepo(settings.repoConfig, repoId);
  return branch ? branch.test(pull.baseBranch) : pull.baseBranch === pull.defaultBranch;
}

/** Tells whether a merged pull may have something left to apply, and from which commit. */
@Injectable()
export class MergeFinder {
  constructor(
    private readonly database: Database,
    private readonly proposals: Proposals,
    private readonly config: ProjectConfig,
    private readonly installation: Installation,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** Null if the pull is over. */
  async find(seen: PullView): Promise<(PullView & { merge: MergeView }) | null> {
    if (seen.pull.state !== 'merged') return null;
    const { known, isDue, applied } = await this.database.read(async (tx) => {
      const proposal = await this.proposals.find(tx, seen);
      const due = await this.isDue(tx, seen, proposal);
      return {
        known: proposal,
        isDue: due,
        applied: due ? await findAppliedByOthers(tx, this.proposals, seen) : [],
      };
    });
    if (!isDue) return null;

    const view = pinned(seen, known);
    const { forge, mirror, name } = view.repository;
    const tipSha = await forge.getBranchHead(name, view.pull.baseBranch).catch(unlessDeleted);
    if (tipSha) await mirror.fetch(await forge.gitRemote(name), [tipSha]);
    const mergedSha = view.pull.merge?.commitSha;
    const line =
      tipSha && mergedSha && (await mirror.has([mergedSha]))
        ? await mirror.lineFrom(mergedSha, tipSha)
        : [];
    const awaited = known?.awaited?.beforeSha ? known.awaited : await this.describe(view, line[0]);
    // A restore moves that time, and has forgotten what was applied since the backup.
    const isForgotten = awaited.at < this.installation.installedAt - SECOND_MS;
    const commitSha = commitToPlan(line, new Set(isForgotten ? line : applied));
    const { beforeSha } = awaited;
    const span = mergedSha && commitSha && beforeSha ? { beforeSha, mergedSha, commitSha } : null;
    return { ...view, merge: { awaited, span } };
  }

  /** For a pull that we never saw open: a merge from before we followed merges is none of our business. */
  async isOurs(tx: Transaction, repoId: string, pull: MergedPull): Promise<boolean> {
    const [record] = await tx.find(InstallationRecord, {
      select: { id: true, followsMergesSince: true },
    });
    const since = Math.max(this.installation.installedAt, record?.followsMergesSince ?? 0);
    return mayApplyTo(this.runtime, repoId, pull) && (pull.merge?.at ?? 0) > since - SECOND_MS;
  }

  private async isDue(tx: Transaction, view: PullView, known: Proposal | null): Promise<boolean> {
    const { pull, repoId } = view;
    if (known?.state === 'merged') return Boolean(known.awaited);
    // A server that only plans could never finish it.
    if (!this.runtime.settings.allowedCommands.includes('apply')) return false;
    if (!mayApplyTo(this.runtime, repoId, pull)) return false;
    if (known?.state !== 'open') return this.isOurs(tx, repoId, pull);
    if (!isMergedAsKnown(known, view) || known.problem) return true;
    const members = await this.proposals.members(tx, view);
    if (members.length > 0) {
      return members.some(
        ({ project, plan }) =>
          !isSettled(plan) ||
          isAfterMerge(
            view,
            this.config.settingsOf(repoId, { ...refOf(project), overrides: null }),
          ),
      );
    }
    // Its projects may have left it just now, when the base showed the merge before the pull did.
    const rules = entriesFor(this.runtime.settings.repoConfig, repoId).flatMap((one) => one.rules);
    return (
      rules.some(({ applyWhen }) => applyWhen === 'after_merge') ||
      tx.existsBy(Plan, { proposalId: known.id })
    );
  }

  private async describe(
    { repository, pull }: PullView,
    mergedSha?: string,
  ): Promise<AwaitedMerge> {
    const { mirror, forge, name } = repository;
    const { by = null, at = pull.updatedAt, earlierBaseSha = null } = pull.merge ?? {};
    const note = {
      version: 1 as const,
      by,
      at,
      shown: [],
      tried: [],
      byCommand: [],
      noticed: false,
    };
    const lost = { ...note, beforeSha: null, position: Number.MAX_SAFE_INTEGER };
    if (mergedSha === undefined) return lost;
    try {
      await mirror.fetch(await forge.gitRemote(name), [pull.headSha]);
    } catch (error) {
      if (error instanceof CommitMissingError) return lost;
      throw error;
    }
    const beforeSha = await mirror.tipBefore({
      mergedSha,
      headSha: pull.headSha,
      earlierBaseSha:
        earlierBaseSha && (await mirror.has([earlierBaseSha])) ? earlierBaseSha : null,
    });
    return { ...note, beforeSha, position: await mirror.depthOf(mergedSha) };
  }
}

function unlessDeleted(error: unknown): null {
  if (error instanceof ForgeRefusedError && error.status === 404) return null;
  throw error;
}

/** Its branch may move or go after the merge. */
function pinned(view: PullView, known: Proposal | null): PullView {
  // Whoever merged it has let its code in, wherever that came from.
  const pull: Pull = { ...view.pull, origin: 'branch', draft: false };
  if (!known) return { ...view, pull };
  const headSha = known.state === 'merged' ? known.headSha : pull.headSha;
  return { ...view, pull: { ...pull, headSha, headBranch: known.headBranch } };
}
