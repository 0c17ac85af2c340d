import { Injectable } from '@nestjs/common';
import { inlineCode } from '#core/comment/inline-code';
import { UserError } from '#core/errors';
import { whyIneligible } from '#core/gate/approvals';
import type { AbandonAnswer } from '#core/notice';
import { matchesSelector, refOf, selectsAll } from '#core/project';
import { sameUser } from '#core/same-user';
import { ApproverReader } from '../approvals/approver-reader.js';
import { approvalPolicyOf } from '../approvals/given-approvals.js';
import { AuditLog } from '../audit/audit-log.js';
import { Database, type Transaction } from '../database/database.js';
import { Planner } from '../planning/planner.js';
import { ProjectConfig } from '../planning/project-config.js';
import { abandonmentBasis } from '../planning/removals.js';
import type { Survey } from '../planning/survey.js';
import { isSettled, planSubject } from '../plans/plan-rules.js';
import { ProjectRecords } from '../projects/project-records.js';
import { Proposal } from '../proposals/proposal.entity.js';
import { Proposals, type Member } from '../proposals/proposals.js';
import { reply, withoutSurvey, type CommandRequest, type Effect } from './command-handler.js';

/** Lets a pull delete a directory and leave its resources running. The state is not touched. */
@Injectable()
export class AbandonCommand {
  constructor(
    private readonly database: Database,
    private readonly proposals: Proposals,
    private readonly projects: ProjectRecords,
    private readonly config: ProjectConfig,
    private readonly approverReader: ApproverReader,
    private readonly planner: Planner,
    private readonly audit: AuditLog,
  ) {}

  async prepare(request: CommandRequest): Promise<Effect> {
    const { view, command, origin } = request;
    if (!view.survey) return withoutSurvey(view, 'abandon');
    if (selectsAll(command.selector))
      throw new UserError('Name what to abandon with `-d` or `-p`: nothing will manage it again.');
    const members = await this.database.transaction((tx) => this.proposals.members(tx, view));
    const chosen = members.filter(
      ({ project, plan }) =>
        plan?.removal && !isSettled(plan) && matchesSelector(project, command.selector),
    );
    if (chosen.length === 0)
      return reply({ kind: 'nothing-to-do', command: 'abandon', selected: false });

    const steps: ((tx: Transaction) => Promise<AbandonAnswer>)[] = [];
    for (const member of chosen) steps.push(await this.consider(request, view.survey, member));
    return async (tx) => {
      const answers: AbandonAnswer[] = [];
      for (const step of steps) answers.push(await step(tx));
      await this.planner.settleLocks(tx, view);
      return { kind: 'abandonment', user: origin.actor, answers };
    };
  }

  private async consider(
    { view, origin, commentId }: CommandRequest,
    survey: Survey,
    member: Member,
  ) {
    const { plan } = member;
    const project = refOf(member.project);
    if (!plan?.commentId || commentId < plan.commentId) {
      throw new UserError(
        `That was written before the plan for ${inlineCode(project.dir)} showed what would be left behind. Read it, then abandon again.`,
      );
    }
    const rule = this.config.settingsOf(view.repoId, plan).approvals;
    // Not by the plan's counts, which a failed or a partial plan lacks.
    const policy = { ...approvalPolicyOf(rule, null), required: rule.onDestroy };
    const person = await this.approverReader.read(
      view,
      survey.found.baseSha,
      origin.actor,
      policy.teams,
    );
    const why = whyIneligible(person, policy);
    const basis = abandonmentBasis(view, survey, await survey.target(project, []));

    return async (tx: Transaction): Promise<AbandonAnswer> => {
      if (why) return { project, outcome: 'ineligible', why };
      if (await this.projects.findUnresolved(tx, view.repoId, plan))
        return { project, outcome: 'unresolved' };
      const proposal = await this.proposals.get(tx, view);
      const { projectKey } = plan;
      const all = proposal.abandonments ?? [];
      const earlier =
        all.find((one) => one.projectKey === projectKey && one.basis === basis)?.users ?? [];
      const users = [...earlier.filter((user) => !sameUser(user, origin.actor)), origin.actor];
      const missing = Math.max(0, policy.required - users.length);
      const others = all.filter((one) => one.projectKey !== projectKey);
      await tx.update(Proposal, proposal.id, {
        abandonments: [...others, { projectKey, basis, users, complete: missing === 0 }],
      });
      await this.audit.record(tx, {
        ...origin,
        action: 'project.abandon',
        outcome: missing === 0 ? 'ok' : 'pending',
        subject: planSubject(plan),
        details: { approvers: users, counts: plan.counts },
      });
      if (missing === 0) await this.planner.remove(tx, member, origin);
      return { project, outcome: 'agreed', missing };
    };
  }
}
