import { Injectable } from '@nestjs/common';
import type { Output } from '#api/endpoints';
import { UserError } from '#core/errors';
import { whyIneligible, type ApprovalTally } from '#core/gate/approvals';
import type { Blocker } from '#core/gate/blocker';
import { whyNoPolicyApprover } from '#core/gate/policies';
import { ruleOf, type PolicyStanding } from '#core/policy';
import { sameUser } from '#core/same-user';
import { ForgeRefusedError } from '#forge/forge';
import { GateKeeper } from '../applying/gate-keeper.js';
import { WHAT_IF } from '../applying/what-if.js';
import { ApproverReader } from '../approvals/approver-reader.js';
import { approvalPolicyOf } from '../approvals/given-approvals.js';
import type { Principal } from '../auth/principal.js';
import { whyLeftOut } from '../common/left-out-command.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { ProjectConfig } from '../planning/project-config.js';
import { Surveyor, type Surveyed } from '../planning/surveyor.js';
import { isOpenToApproval, stands } from '../plans/plan-rules.js';
import type { Plan } from '../plans/plan.entity.js';
import { PullReader } from '../proposals/pull-reader.js';
import { blockerText, DISCOUNTS } from '../reports/text/blocker-text.js';
import { sayWith } from '../reports/text/markdown.js';
import { Repositories } from '../repositories/repositories.js';
import { Runs } from '../runs/runs.js';
import { actingUser } from './acting-user.js';
import { inConsoleWords } from './console-words.js';
import { checklist } from './gate-checklist.js';

/** Pages poll the gate, and each look at a pull costs several requests to the forge. */
const VIEW_LIFETIME_MS = 4000;

const NO_APPROVALS: ApprovalTally = { approvers: [], accepted: [], discounted: [] };

type Acting = Awaited<ReturnType<typeof actingUser>>;

/** The gate's answer for a page. It decides nothing: an apply asks the gate itself. */
@Injectable()
export class GateReader {
  private readonly views = new Map<string, Promise<Surveyed>>();

  constructor(
    private readonly database: Database,
    private readonly repositories: Repositories,
    private readonly reader: PullReader,
    private readonly surveyor: Surveyor,
    private readonly config: ProjectConfig,
    private readonly gate: GateKeeper,
    private readonly approverReader: ApproverReader,
    private readonly runs: Runs,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async read(caller: Principal, plan: Plan): Promise<Output<'getPlanGate'>> {
    const acting = await actingUser(caller, plan.repoId);
    const mayAct = 'user' in acting;
    const { blockers, approvals, policies, whyNot } = await this.ask(plan, acting).catch(
      (error: unknown) => {
        if (!(error instanceof UserError || error instanceof ForgeRefusedError)) throw error;
        const unreadable: Blocker[] = [{ kind: 'unreadable', message: error.message }];
        return {
          blockers: unreadable,
          approvals: NO_APPROVALS,
          policies: [],
          whyNot: 'The gate cannot read its facts.',
        };
      },
    );
    const { executableName, allowedCommands } = this.runtime.settings;
    return {
      mayApply: mayAct && blockers.length === 0 && allowedCommands.includes('apply'),
      checks: checklist(
        blockers,
        (blocker) => inConsoleWords(plan, blockerText(blocker, plan, sayWith(executableName))),
        Boolean(plan.policies?.length),
      ),
      approvals: {
        required: this.policyOf(plan).required,
        approvers: approvals.approvers,
        accepted: approvals.accepted,
        discounted: approvals.discounted.map(({ user, why }) => ({
          user,
          why: inConsoleWords(plan, DISCOUNTS[why]),
        })),
      },
      toAccept: blockers.flatMap((blocker) => {
        if (blocker.kind === 'hazard-not-accepted') return blocker.rule;
        return blocker.kind === 'state-moved' ? blocker.kind : [];
      }),
      policies,
      caller: {
        mayAct,
        mayApprove: whyNot === null,
        hasApproved: mayAct && approvals.approvers.some((user) => sameUser(user, acting.user)),
        whyNot: whyNot && inConsoleWords(plan, whyNot),
      },
    };
  }

  private async ask(plan: Plan, acting: Acting) {
    const view = await this.viewOf(plan);
    const evidence = await this.gate.gather(view, plan, plan);
    const verdict = await this.database.read(async (tx) => {
      const runs = await this.runs.unfinishedFor(tx, plan.id);
      return this.gate.check(tx, evidence, {
        ...WHAT_IF,
        commentId: plan.commentId ?? 0,
        alreadyQueued: runs.some(({ phase, status }) => phase === 'apply' && status === 'queued'),
      });
    });
    const whyNot =
      'user' in acting ? await this.whyNotApprove(view, plan, acting.user) : acting.whyNot;
    const policies = [];
    for (const standing of verdict.policies.filter(({ outcome }) => outcome === 'failed')) {
      const whyNotThis =
        'user' in acting
          ? await this.whyNotApproveSet(view, plan, standing, acting.user)
          : acting.whyNot;
      policies.push({ ...standing, whyNot: whyNotThis });
    }
    return { ...verdict, policies, whyNot };
  }

  private async whyNotApproveSet(
    view: Surveyed,
    plan: Plan,
    { set, approvers }: PolicyStanding,
    user: string,
  ): Promise<string | null> {
    const { policies } = this.config.settingsOf(plan.repoId, plan);
    const isWaiting = plan.status !== 'spent' && plan.commentId !== null && stands(plan);
    if (!view.survey || !policies || !isWaiting) return 'This plan is not waiting for approval.';
    const leftOut = whyLeftOut(this.runtime.settings, 'approve_policies');
    if (leftOut) return leftOut;
    if (approvers.some((approver) => sameUser(approver, user))) return 'Your approval counts.';
    const rule = ruleOf(policies, set);
    const person = await this.approverReader.read(
      view,
      view.survey.found.baseSha,
      user,
      rule.teams,
    );
    const why = whyNoPolicyApprover(person, rule, plan.shapedBy);
    if (why === 'not-an-owner') return 'Only an owner of this policy set can approve it.';
    return why && `An approval by ${user} would not count: ${DISCOUNTS[why]}.`;
  }

  private async whyNotApprove(view: Surveyed, plan: Plan, user: string): Promise<string | null> {
    if (!view.survey || !isOpenToApproval(plan)) return 'This plan is not waiting for approval.';
    const policy = this.policyOf(plan);
    const why = whyIneligible(
      await this.approverReader.read(view, view.survey.found.baseSha, user, policy.teams),
      policy,
    );
    return why && `An approval by ${user} would not count: ${DISCOUNTS[why]}.`;
  }

  private policyOf(plan: Plan) {
    return approvalPolicyOf(this.config.settingsOf(plan.repoId, plan).approvals, plan);
  }

  private viewOf({ id, repoId, number }: Plan): Promise<Surveyed> {
    // By plan, so that a new plan is never compared with the pull as it was before.
    const known = this.views.get(id);
    if (known) return known;
    const repository = this.repositories.find(repoId);
    if (!repository) throw new UserError(`${repoId} is no longer on --repo-allowlist`);
    const view = this.reader.read(repository, number).then((seen) => this.surveyor.survey(seen));
    this.views.set(id, view);
    setTimeout(() => this.views.delete(id), VIEW_LIFETIME_MS).unref();
    return view;
  }
}
