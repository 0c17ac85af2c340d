import { Injectable } from '@nestjs/common';
import type { Command } from '#core/command';
import { whyIneligible } from '#core/gate/approvals';
import type { ApprovalAnswer } from '#core/notice';
import { matchesSelector, refOf, selectsAll } from '#core/project';
import { Approvals } from '../approvals/approvals.js';
import { ApproverReader } from '../approvals/approver-reader.js';
import { approvalPolicyOf } from '../approvals/given-approvals.js';
import { Database, type Transaction } from '../database/database.js';
import { ProjectConfig } from '../planning/project-config.js';
import { isOpenToApproval } from '../plans/plan-rules.js';
import { Proposals, type Member } from '../proposals/proposals.js';
import { reply, type CommandRequest, type Effect } from './command-handler.js';

type Request = CommandRequest<Extract<Command, { name: 'approve' }>>;

@Injectable()
export class ApproveCommand {
  constructor(
    private readonly database: Database,
    private readonly proposals: Proposals,
    private readonly config: ProjectConfig,
    private readonly approvals: Approvals,
    private readonly approverReader: ApproverReader,
  ) {}

  async prepare(request: Request): Promise<Effect> {
    const { view, command, origin } = request;
    const { survey, problem } = view;
    if (!survey)
      return reply(
        problem ? { kind: 'problem', problem } : { kind: 'pull-closed', command: 'approve' },
      );
    const everything = selectsAll(command.selector);
    const members = (
      await this.database.transaction((tx) => this.proposals.members(tx, view))
    ).filter(({ project, plan }) =>
      everything
        ? plan?.status !== 'no-changes' && plan?.apply?.outcome !== 'applied'
        : matchesSelector(project, command.selector),
    );
    if (members.length === 0)
      return reply({ kind: 'nothing-to-do', command: 'approve', selected: !everything });

    const steps: ((tx: Transaction) => Promise<ApprovalAnswer>)[] = [];
    for (const member of members)
      steps.push(await this.consider(request, survey.found.baseSha, member));
    return async (tx) => {
      const answers: ApprovalAnswer[] = [];
      for (const step of steps) answers.push(await step(tx));
      return { kind: 'approval', user: origin.actor, answers };
    };
  }

  private async consider(
    { view, command, origin, commentId }: Request,
    baseSha: string,
    member: Member,
  ) {
    const project = refOf(member.project);
    const answer = (value: ApprovalAnswer) => () => Promise.resolve(value);
    const { plan } = member;
    if (!isOpenToApproval(plan)) return answer({ project, outcome: 'no-plan' });
    if (commentId < plan.commentId) return answer({ project, outcome: 'plan-after-command' });
    const policy = approvalPolicyOf(this.config.settingsOf(view.repoId, project).approvals, plan);
    const why = whyIneligible(
      await this.approverReader.read(view, baseSha, origin.actor, policy.teams),
      policy,
    );
    if (why) return answer({ project, outcome: 'ineligible', why });

    return async (tx: Transaction): Promise<ApprovalAnswer> => {
      // A worker may have claimed the plan meanwhile, and a spent plan takes no approval.
      const current = (await this.proposals.members(tx, view)).find(
        (other) => other.plan?.id === plan.id,
      );
      if (!isOpenToApproval(current?.plan ?? null)) return { project, outcome: 'no-plan' };
      await this.approvals.give(tx, plan, origin, { reviewId: null, accepts: command.accept });
      return { project, outcome: 'approved', required: policy.required, accepted: command.accept };
    };
  }
}
