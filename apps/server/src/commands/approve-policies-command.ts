import { Injectable } from '@nestjs/common';
import { resolvePossiblePolicies } from '#config/resolve';
import type { Command } from '#core/command';
import { inlineCode, inlineCodeList } from '#core/comment/inline-code';
import { UserError } from '#core/errors';
import type { Approver } from '#core/gate/approvals';
import { isOwner, whyNoPolicyApprover } from '#core/gate/policies';
import type { PolicyAnswer } from '#core/notice';
import { ruleOf, type Policies, type PolicyResult } from '#core/policy';
import { matchesSelector, refOf } from '#core/project';
import { didYouMean } from '#core/suggest';
import { ApproverReader } from '../approvals/approver-reader.js';
import { projectSubject } from '../audit/subjects.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { Outbox } from '../outbox/outbox.js';
import { stands } from '../plans/plan-rules.js';
import type { Plan } from '../plans/plan.entity.js';
import { PolicyApprovals } from '../policies/policy-approvals.js';
import { Proposals, type Member } from '../proposals/proposals.js';
import { withoutSurvey, type CommandRequest, type Effect } from './command-handler.js';

const NAME = 'approve_policies';

type Request = CommandRequest<Extract<Command, { name: typeof NAME }>>;

interface Context extends Request {
  policies: Policies;
  /** Whoever commented, as the forge sees them for the teams that own this set. */
  actorFor: (set: string) => Approver;
}

/** Policies can fail a plan without changes too, and so hold up the merge. */
function isPublished(plan: Plan | null): plan is Plan & { commentId: number } {
  if (plan?.status !== 'ready' && plan?.status !== 'no-changes') return false;
  return plan.commentId !== null && stands(plan);
}

@Injectable()
export class ApprovePoliciesCommand {
  constructor(
    private readonly database: Database,
    private readonly proposals: Proposals,
    private readonly approvals: PolicyApprovals,
    private readonly approverReader: ApproverReader,
    private readonly outbox: Outbox,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async prepare(request: Request): Promise<Effect> {
    const { view, command, origin } = request;
    const { survey } = view;
    if (!survey) return withoutSurvey(view, NAME);
    const policies = resolvePossiblePolicies(this.runtime.settings.repoConfig, view.repoId);
    if (!policies)
      throw new UserError("The server's repos.yaml has no policies for this repository.");
    await this.refuseUnknownSet(request, policies);

    const read = (teams: string[]) =>
      this.approverReader.read(view, survey.found.baseSha, origin.actor, teams);
    const bySet = new Map<string, Approver>();
    for (const { name, rule } of policies.sets) bySet.set(name, await read(rule.teams));
    const otherwise = await read(policies.defaultRule.teams);
    const context: Context = {
      ...request,
      policies,
      actorFor: (set) => bySet.get(set) ?? otherwise,
    };

    return async (tx) => {
      const answers: PolicyAnswer[] = [];
      const members = (await this.proposals.members(tx, view)).filter(({ project }) =>
        matchesSelector(project, command.selector),
      );
      for (const member of members) {
        answers.push(
          ...(await (command.clear
            ? this.clear(tx, context, member)
            : this.approve(tx, context, member))),
        );
      }
      if (answers.length === 0) return { kind: 'nothing-to-do', command: NAME, selected: false };
      await this.outbox.refreshStatuses(tx, view);
      return { kind: 'policy-approval', user: origin.actor, answers };
    };
  }

  private async refuseUnknownSet({ view, command }: Request, { sets }: Policies): Promise<void> {
    if (command.policySet === null) return;
    const members = await this.database.transaction((tx) => this.proposals.members(tx, view));
    const results = members.flatMap(({ plan }) => plan?.policies ?? []);
    const names = [...new Set([...sets.map(({ name }) => name), ...results.map(({ set }) => set)])];
    if (names.includes(command.policySet)) return;
    const remedy = didYouMean(command.policySet, names, `The sets are ${inlineCodeList(names)}.`);
    throw new UserError(`There is no policy set ${inlineCode(command.policySet)}. ${remedy}`);
  }

  private async approve(
    tx: Transaction,
    context: Context,
    member: Member,
  ): Promise<PolicyAnswer[]> {
    const { plan } = member;
    const project = refOf(member.project);
    if (plan?.status === 'spent') return [];
    if (!isPublished(plan)) return [{ project, outcome: 'no-plan' }];
    const open = (plan.policies ?? []).filter(
      ({ set, outcome }) => outcome !== 'passed' && set === (context.command.policySet ?? set),
    );
    if (open.length > 0 && context.commentId < plan.commentId) {
      return [{ project, outcome: 'plan-after-command' }];
    }
    const answers: PolicyAnswer[] = [];
    for (const result of open) answers.push(await this.approveSet(tx, context, plan, result));
    return answers;
  }

  private async approveSet(
    tx: Transaction,
    { policies, origin, actorFor }: Context,
    plan: Plan,
    result: PolicyResult,
  ): Promise<PolicyAnswer> {
    const { set } = result;
    const project = refOf(plan);
    if (result.outcome === 'error') return { project, set, outcome: 'could-not-run' };
    const rule = ruleOf(policies, set);
    const why = whyNoPolicyApprover(actorFor(set), rule, plan.shapedBy);
    if (why) return { project, set, outcome: 'ineligible', why };
    await this.approvals.give(tx, plan, origin, result);
    const standings = await this.approvals.standingsOnRecord(tx, plan, policies);
    const given = standings?.find((standing) => standing.set === set)?.approvers.length ?? 1;
    return { project, set, outcome: 'approved', missing: Math.max(0, rule.approveCount - given) };
  }

  /** Needs no plan: an approval may be waiting to carry over to one that is still being made. */
  private async clear(tx: Transaction, context: Context, member: Member): Promise<PolicyAnswer[]> {
    const { view, command, origin, policies, actorFor } = context;
    const project = refOf(member.project);
    const given = await this.approvals.listFor(tx, member.project);
    const answers: PolicyAnswer[] = [];
    for (const set of new Set(given.map(({ result }) => result.set))) {
      if (set !== (command.policySet ?? set)) continue;
      if (isOwner(actorFor(set), ruleOf(policies, set))) {
        const subject = projectSubject(view, project);
        await this.approvals.clear(tx, member.project, set, { ...origin, subject });
        answers.push({ project, set, outcome: 'cleared' });
      } else {
        answers.push({ project, set, outcome: 'ineligible', why: 'not-an-owner' });
      }
    }
    return answers;
  }
}
