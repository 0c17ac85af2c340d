import { Injectable } from '@nestjs/common';
import type { Acceptance, Command } from '#core/command';
import { whyIneligible } from '#core/gate/approvals';
import type { Blocker } from '#core/gate/blocker';
import { findStateRisk } from '#core/gate/state-safety';
import { severityOf, type Severities } from '#core/hazard';
import type { ApprovalAnswer } from '#core/notice';
import { matchesSelector, refOf, selectsAll } from '#core/project';
import { GateKeeper } from '../applying/gate-keeper.js';
import { WHAT_IF } from '../applying/what-if.js';
import { Approvals } from '../approvals/approvals.js';
import { ApproverReader } from '../approvals/approver-reader.js';
import { approvalPolicyOf } from '../approvals/given-approvals.js';
import { Database, type Transaction } from '../database/database.js';
import { Outbox } from '../outbox/outbox.js';
import { isAfterMerge, triggerOf } from '../planning/merge-rules.js';
import { ProjectConfig } from '../planning/project-config.js';
import { isOpenToApproval, isUnchangedWithGatedHazard } from '../plans/plan-rules.js';
import type { Plan } from '../plans/plan.entity.js';
import { ProjectRecords } from '../projects/project-records.js';
import { Proposals, type Member } from '../proposals/proposals.js';
import { reply, withoutSurvey, type CommandRequest, type Effect } from './command-handler.js';

type Request = CommandRequest<Extract<Command, { name: 'approve' }>>;

/** What a plan's own content causes, which neither waiting nor one more plain approval mends. */
const IN_THE_PLAN = new Set<Blocker['kind']>([
  'hazard-not-accepted',
  'hazard-blocked',
  'not-reviewed',
  'policy-failed',
  'policy-error',
  'policies-not-checked',
  'state-moved',
  'state-throw-away',
]);

@Injectable()
export class ApproveCommand {
  constructor(
    private readonly database: Database,
    private readonly proposals: Proposals,
    private readonly config: ProjectConfig,
    private readonly approvals: Approvals,
    private readonly approverReader: ApproverReader,
    private readonly projects: ProjectRecords,
    private readonly gate: GateKeeper,
    private readonly outbox: Outbox,
  ) {}

  async prepare(request: Request): Promise<Effect> {
    const { view, command, origin } = request;
    const { survey } = view;
    if (!survey) return withoutSurvey(view, 'approve');
    const everything = selectsAll(command.selector);
    const members = (
      await this.database.transaction((tx) => this.proposals.members(tx, view))
    ).filter(({ project, plan }) =>
      everything
        ? this.takesApproval(plan) ||
          (plan?.status !== 'no-changes' && plan?.apply?.outcome !== 'applied')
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
      const trigger = await this.triggerOf(tx, view, members);
      return { kind: 'approval', user: origin.actor, answers, ...(trigger && { trigger }) };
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
    if (!plan?.commentId || !this.takesApproval(plan))
      return answer({ project, outcome: 'no-plan' });
    if (commentId < plan.commentId) return answer({ project, outcome: 'plan-after-command' });
    const policy = approvalPolicyOf(this.config.settingsOf(view.repoId, plan).approvals, plan);
    const approver = await this.approverReader.read(view, baseSha, origin.actor, policy.teams);
    const why = whyIneligible(approver, policy);
    if (why) return answer({ project, outcome: 'ineligible', why });
    const evidence = await this.gate.gather(view, plan, plan);
    evidence.approvers.set(origin.actor, approver);

    return async (tx: Transaction): Promise<ApprovalAnswer> => {
      // A worker may have claimed the plan meanwhile, and a spent plan takes no approval.
      const current = (await this.proposals.members(tx, view)).find(
        (other) => other.plan?.id === plan.id,
      );
      if (!this.takesApproval(current?.plan ?? null)) return { project, outcome: 'no-plan' };
      const accepted = await this.findAcceptable(
        tx,
        plan,
        command.accept,
        evidence.settings.hazards,
      );
      await this.approvals.give(tx, plan, origin, { reviewId: null, accepts: accepted });
      const { blockers } = await this.gate.check(tx, evidence, { ...WHAT_IF, commentId });
      const unchanged = plan.status === 'no-changes';
      if (unchanged) await this.outbox.refreshStatuses(tx, plan);
      const holds = await this.approvals.findHolds(tx, plan, evidence.settings.hazards);
      return {
        project,
        outcome: 'approved',
        unchanged,
        required: unchanged ? 1 : policy.required,
        accepted,
        needless: command.accept.filter((acceptance) => !accepted.includes(acceptance)),
        remaining: [...holds, ...blockers.filter(({ kind }) => IN_THE_PLAN.has(kind))],
      };
    };
  }

  /** Null if any of them needs an `apply`. */
  private async triggerOf(tx: Transaction, view: Request['view'], members: Member[]) {
    const { awaited = null } = await this.proposals.get(tx, view);
    const triggers = members.flatMap(({ plan }) => {
      if (!plan) return [];
      const afterMerge = isAfterMerge(view, this.config.settingsOf(view.repoId, plan));
      return triggerOf({ plan, afterMerge, awaited, isApproved: true });
    });
    return triggers.includes('command') ? null : triggers[0];
  }

  private takesApproval(plan: Plan | null): boolean {
    if (plan?.status !== 'no-changes') return isOpenToApproval(plan);
    return isUnchangedWithGatedHazard(plan, this.config.settingsOf(plan.repoId, plan).hazards);
  }

  /** Nobody accepts in advance what they could not see. */
  private async findAcceptable(
    tx: Transaction,
    plan: Plan,
    named: Acceptance[],
    severities: Severities,
  ): Promise<Acceptance[]> {
    const history = await this.projects.stateHistory(tx, plan.projectKey, plan.state);
    const risk = plan.state && findStateRisk(plan.state, history);
    return named.filter((name) =>
      name === 'state-moved'
        ? risk?.kind === name
        : plan.hazards?.[name] && ['warn', 'accept'].includes(severityOf(name, severities)),
    );
  }
}
