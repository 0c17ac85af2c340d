import { Injectable } from '@nestjs/common';
import type { Command } from '#core/command';
import { inlineCode } from '#core/comment/inline-code';
import { varFilesOf } from '#core/comment/plan-args';
import { UserError } from '#core/errors';
import { selectsAll } from '#core/project';
import { proposalIdOf } from '../common/pull-address.js';
import { Planner } from '../planning/planner.js';
import { refuseIfRestricted } from '../planning/restrict-file-list.js';
import { Roster, type Candidates } from '../planning/roster.js';
import type { Survey } from '../planning/survey.js';
import { explainTargetProblem } from '../planning/target-problems.js';
import { Proposals } from '../proposals/proposals.js';
import { PullProject } from '../proposals/pull-project.entity.js';
import { reply, type CommandRequest, type Effect } from './command-handler.js';

type Plan = Extract<Command, { name: 'plan' }>;

@Injectable()
export class PlanCommand {
  constructor(
    private readonly proposals: Proposals,
    private readonly roster: Roster,
    private readonly planner: Planner,
  ) {}

  async prepare({
    view,
    command,
    origin,
    commentId,
    batchId,
  }: CommandRequest<Plan>): Promise<Effect> {
    const { survey, problem } = view;
    if (!survey)
      return reply(
        problem ? { kind: 'problem', problem } : { kind: 'pull-closed', command: 'plan' },
      );
    const candidates = await this.roster.gather(view, survey, () => command.args);
    const selectedId = selectsAll(command.selector)
      ? undefined
      : await addSelected(survey, candidates, command);
    const isMeant = (id: string) => selectedId === undefined || id === selectedId;
    for (const [id, { target }] of candidates) {
      const [outside] = isMeant(id) ? varFilesOf(command.args, target.project.dir).outside : [];
      if (outside) {
        throw new UserError(
          `The var file ${inlineCode(outside)} lies outside the repository. Give a path inside it, from the project's directory.`,
        );
      }
    }

    return async (tx) => {
      const { lastCommentBeforeHead, headSha } = await this.proposals.get(tx, view);
      if (commentId <= lastCommentBeforeHead) return { kind: 'head-moved', headSha };
      if (selectedId === undefined) {
        await tx.update(PullProject, { proposalId: proposalIdOf(view) }, { requested: false });
      }
      const roster = await this.roster.update(tx, view, survey, candidates, selectedId);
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

async function addSelected(survey: Survey, candidates: Candidates, command: Plan): Promise<string> {
  const project = survey.found.checkout.select(command.selector);
  const id = survey.identify(project);
  if (candidates.has(id)) return id;
  await refuseIfRestricted(survey, project);
  const target = await survey.target(project, command.args);
  // A mistyped directory must not become a project that fails the pull's statuses.
  const problem = explainTargetProblem(target, false);
  if (problem) throw new UserError(problem);
  candidates.set(id, { target, changeReason: null });
  return id;
}
