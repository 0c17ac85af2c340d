import { Injectable } from '@nestjs/common';
import type { Command } from '#core/command';
import { selectsAll } from '#core/project';
import { proposalIdOf } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Planner } from '../planning/planner.js';
import { Roster } from '../planning/roster.js';
import { Proposals } from '../proposals/proposals.js';
import { PullProject } from '../proposals/pull-project.entity.js';
import { withoutSurvey, type CommandRequest, type Effect } from './command-handler.js';
import { addSelected, refuseOutsideVarFiles } from './plan-targets.js';
import { Selection } from './selection.js';

type Plan = Extract<Command, { name: 'plan' }>;

@Injectable()
export class PlanCommand {
  constructor(
    private readonly proposals: Proposals,
    private readonly roster: Roster,
    private readonly planner: Planner,
    private readonly selection: Selection,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async prepare({
    view,
    command,
    origin,
    commentId,
    batchId,
  }: CommandRequest<Plan>): Promise<Effect> {
    const { survey } = view;
    if (!survey) return withoutSurvey(view, 'plan');
    const candidates = await this.roster.gather(view, survey, () => command.args);
    const selectedIds = selectsAll(command.selector)
      ? undefined
      : await addSelected(
          survey,
          candidates,
          await this.selection.projects(view, survey, command.selector),
          command.args,
        );
    const isMeant = (id: string) => selectedIds?.includes(id) ?? true;
    for (const [id, { target }] of candidates) {
      if (isMeant(id))
        refuseOutsideVarFiles(command.args, target.project, this.runtime.settings.commentRules);
    }

    return async (tx) => {
      const { lastCommentBeforeHead, headSha } = await this.proposals.get(tx, view);
      if (commentId <= lastCommentBeforeHead) return { kind: 'head-moved', headSha };
      if (selectedIds === undefined) {
        await tx.update(PullProject, { proposalId: proposalIdOf(view) }, { requested: false });
      }
      const roster = await this.roster.update(tx, view, survey, candidates, selectedIds);
      const orders = [...roster].filter(([id]) => isMeant(id)).map(([, order]) => order);
      if (orders.length === 0) {
        await this.planner.settleLocks(tx, view);
        return { kind: 'nothing-to-do', command: 'plan', selected: false };
      }
      await this.planner.start(tx, view, survey, orders, { id: batchId, origin, commentId });
      return null;
    };
  }
}
