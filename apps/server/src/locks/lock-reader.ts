import { Injectable } from '@nestjs/common';
import { IsNull } from 'typeorm';
import type { LockMode } from '#config/overridable';
import { resolveProject } from '#config/resolve';
import type { GateFacts } from '#core/gate/gate';
import type { ProjectRef } from '#core/project';
import type { PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { IsSet } from '../database/is-set.js';
import type { Plan } from '../plans/plan.entity.js';
import { ProjectRecord } from '../projects/project-record.entity.js';
import { isSame, type KeyedProject } from '../projects/project-records.js';
import { isGivenUp, Proposals } from '../proposals/proposals.js';
import { describeWait, mergeAhead, mergesFirst, type Wait } from './lock-rules.js';
import { LockWaiter, ProjectLock } from './lock.entities.js';

/** Who holds a lock, and who waits for it. `Locks` changes that. */
@Injectable()
export class LockReader {
  constructor(
    private readonly proposals: Proposals,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  find(tx: Transaction, key: string): Promise<ProjectLock | null> {
    return tx.findOneBy(ProjectLock, { key });
  }

  modeOf(plan: ProjectRef & Pick<Plan, 'repoId'>): LockMode {
    return resolveProject(this.runtime.settings.repoConfig, plan.repoId, plan).lockMode;
  }

  /**
   * False for a merged pull with nothing that is meant to be applied after the merge. It may lie
   * there for ever, so it holds up nobody, and locks as under `on_apply`.
   */
  async areKeptBy(tx: Transaction, pull: PullAddress): Promise<boolean> {
    if (!(await this.proposals.find(tx, pull))?.awaited) return true;
    const { repoConfig } = this.runtime.settings;
    return (await this.proposals.members(tx, pull)).some(
      ({ project }) => resolveProject(repoConfig, pull.repoId, project).applyWhen === 'after_merge',
    );
  }

  async modeFor(tx: Transaction, pull: PullAddress, mode: LockMode): Promise<LockMode> {
    return mode === 'on_plan' && !(await this.areKeptBy(tx, pull)) ? 'on_apply' : mode;
  }

  /** Whether the pull may write to the project now. In no mode do two applies run at once. */
  async standingOf(
    tx: Transaction,
    pull: PullAddress,
    project: KeyedProject,
    mode: LockMode,
  ): Promise<GateFacts['lock']> {
    const lock = await this.find(tx, project.projectKey);
    if (lock ? lock.number !== pull.number : (await this.modeFor(tx, pull, mode)) === 'on_plan') {
      const isMerged = lock && (await this.proposals.find(tx, lock))?.awaited;
      return { held: false, holder: lock?.number ?? null, ...(isMerged && { merged: true }) };
    }
    if ((await this.proposals.find(tx, pull))?.awaited) {
      const earlier = mergeAhead(
        await this.table(tx, pull.repoId),
        pull.number,
        project.projectKey,
      );
      if (earlier !== undefined) return { held: false, holder: earlier, merged: true };
    }
    const open = { repoId: pull.repoId, openRunId: IsSet(), unresolved: IsNull() };
    const running = (await tx.findBy(ProjectRecord, open)).find((one) => isSame(one, project));
    return running
      ? { held: false, holder: running.lastPullNumber, applying: true }
      : { held: true, holder: lock?.number ?? null };
  }

  async waitOf(tx: Transaction, pull: PullAddress): Promise<Wait | null> {
    return describeWait(await this.table(tx, pull.repoId), pull.number);
  }

  /** From the front. */
  async queueFor(tx: Transaction, lock: ProjectLock): Promise<LockWaiter[]> {
    const { waiters } = await this.table(tx, lock.repoId);
    return waiters.filter(({ number, keys }) => number !== lock.number && keys.includes(lock.key));
  }

  async table(tx: Transaction, repoId: string) {
    const merges = [];
    for (const pull of await this.proposals.listAwaited(tx, repoId)) {
      const members = (await this.proposals.members(tx, pull)).filter((one) => !isGivenUp(one));
      merges.push({ number: pull.number, keys: members.map(({ project }) => project.projectKey) });
    }
    const waiters = await tx.find(LockWaiter, {
      where: { repoId },
      order: { priority: 'DESC', id: 'ASC' },
    });
    const locks = await tx.findBy(ProjectLock, { repoId });
    return { locks, waiters: mergesFirst(waiters, merges), merges };
  }
}
