import { Injectable } from '@nestjs/common';
import { hasLabel } from '#config/conversation-settings';
import { inlineCode } from '#core/comment/inline-code';
import type { Notice } from '#core/notice';
import { matchesSelector, refOf, selectsAll } from '#core/project';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { Locks } from '../locks/locks.js';
import { Outbox } from '../outbox/outbox.js';
import { MergedPulls } from '../planning/merged-pulls.js';
import { Planner } from '../planning/planner.js';
import { stands } from '../plans/plan-rules.js';
import { Plans } from '../plans/plans.js';
import { Proposals } from '../proposals/proposals.js';
import { PullProject } from '../proposals/pull-project.entity.js';
import type { CommandRequest } from './command-handler.js';

@Injectable()
export class UnlockCommand {
  constructor(
    private readonly proposals: Proposals,
    private readonly plans: Plans,
    private readonly locks: Locks,
    private readonly planner: Planner,
    private readonly merged: MergedPulls,
    private readonly outbox: Outbox,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async run(tx: Transaction, { view, command, origin, lockKey }: CommandRequest): Promise<Notice> {
    const label = this.runtime.settings.conversation.stopLabels.unlock;
    if (origin.source === 'comment' && label !== null && hasLabel(view.pull, label)) {
      const message = `This pull has the label ${inlineCode(label)}. Remove it, or unlock in the console.`;
      return { kind: 'command-failed', command: 'unlock', message };
    }
    const everything = selectsAll(command.selector);
    const members = (await this.proposals.members(tx, view)).filter(({ project }) =>
      lockKey === undefined
        ? matchesSelector(project, command.selector)
        : project.projectKey === lockKey,
    );
    if ((await this.proposals.find(tx, view))?.awaited) {
      const isWhole = everything && lockKey === undefined;
      const notice = await this.merged.giveUp(tx, view, origin, isWhole ? null : members);
      return notice ?? { kind: 'nothing-to-do', command: 'unlock', selected: true };
    }
    const selectedKeys =
      lockKey === undefined ? members.map(({ project }) => project.projectKey) : [lockKey];
    const keys = everything ? undefined : selectedKeys;
    const released = await this.locks.release(tx, view, origin, keys);
    const unlocked: PullProject[] = [];
    for (const { project, plan } of members) {
      const hasPlan = plan !== null && stands(plan);
      if (hasPlan) await this.plans.void(tx, plan, 'unlocked', origin);
      if (hasPlan || released.includes(project.projectKey)) unlocked.push(project);
      await tx.update(PullProject, project.id, { requested: false });
    }
    if (unlocked.length === 0 && released.length === 0) {
      return { kind: 'nothing-to-do', command: 'unlock', selected: !everything };
    }
    await this.planner.settleLocks(tx, view);
    // A project that was in the pull only by request now leaves it.
    await this.outbox.sync(tx, view);
    return {
      kind: 'released',
      by: 'unlock',
      projects: unlocked.map(refOf),
      appliedNotMerged: unlocked.filter(({ applied }) => applied !== 'no').map(refOf),
    };
  }
}
