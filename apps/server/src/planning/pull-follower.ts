import { Injectable } from '@nestjs/common';
import { hasLabel } from '#config/conversation-settings';
import type { PlanCause } from '#core/states';
import { Approvals } from '../approvals/approvals.js';
import { SYSTEM } from '../audit/audit-event.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { LockReader } from '../locks/lock-reader.js';
import { Outbox } from '../outbox/outbox.js';
import type { Plan } from '../plans/plan.entity.js';
import { ProjectRecords } from '../projects/project-records.js';
import { isLive } from '../proposals/awaited-merge.js';
import { Proposals } from '../proposals/proposals.js';
import { Runs } from '../runs/runs.js';
import { AutoplanAccess, type AutoplanRefusal } from '../teams/autoplan-access.js';
import { isWhole } from './merge-rules.js';
import { MergedPulls } from './merged-pulls.js';
import { Planner, type PlanOrder } from './planner.js';
import { whyReplan } from './project-moves.js';
import { PullLifecycle } from './pull-lifecycle.js';
import { isMergedAsKnown, transitionOf } from './pull-transition.js';
import { Roster } from './roster.js';
import type { Survey } from './survey.js';
import type { Surveyed } from './surveyor.js';

/**
 * Brings our records in line with a pull as it is now. It looks at states, not events, so repeated,
 * reordered and missing webhooks all come to the same thing.
 */
@Injectable()
export class PullFollower {
  constructor(
    private readonly database: Database,
    private readonly proposals: Proposals,
    private readonly lifecycle: PullLifecycle,
    private readonly merged: MergedPulls,
    private readonly roster: Roster,
    private readonly planner: Planner,
    private readonly approvals: Approvals,
    private readonly projects: ProjectRecords,
    private readonly runs: Runs,
    private readonly locks: LockReader,
    private readonly teams: AutoplanAccess,
    private readonly outbox: Outbox,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /**
   * False if it has to wait for an apply, whose end asks for another look. `beforeVoiding` gets a
   * last look at the records of a pull whose plans are all about to be voided.
   */
  async follow(
    view: Surveyed,
    beforeVoiding: (tx: Transaction) => Promise<void>,
  ): Promise<boolean> {
    const { survey } = view;
    const known = await this.database.transaction((tx) => this.proposals.find(tx, view));
    const transition = transitionOf(known, view);
    const keepsArgs = (plan: Plan) =>
      !transition || (view.merge && isMergedAsKnown(known, view) && isWhole(plan));
    const candidates =
      survey &&
      (await this.roster.gather(view, survey, (member) =>
        member?.plan && keepsArgs(member.plan) ? member.plan.args : [],
      ));
    const needsWriter =
      transition !== null && view.pull.state === 'open' && view.pull.origin !== 'branch';
    const lastComment = needsWriter ? await lastCommentId(view) : 0;
    const targets = [...(candidates?.values() ?? [])].map(({ target }) => target.project);
    const refusal =
      survey &&
      (await this.teams.findRefusal(view, survey.found.baseSha, targets, transition !== null));

    return this.database.transaction(async (tx) => {
      // First, so that a review given just before a push is tied to the plan that it was for.
      await this.approvals.noteReviews(tx, view, view.reviews);
      if (await this.runs.isApplying(tx, view)) return false;
      if (transition && known) await beforeVoiding(tx);
      if (transition) await this.lifecycle.pass(tx, view, transition, lastComment);
      await this.proposals.setTitle(tx, view, view.pull.title);
      if (!isLive(await this.proposals.get(tx, view))) return true;

      await this.lifecycle.noteProblem(tx, view);
      if (survey && candidates) {
        const orders = [...(await this.roster.update(tx, view, survey, candidates)).values()];
        await this.planWhatIsDue(tx, view, survey, orders, refusal);
        if (needsWriter && orders.length > 0) {
          await this.outbox.notify(tx, view, { kind: 'needs-writer', headSha: view.pull.headSha });
        }
      }
      await this.planner.settleLocks(tx, view);
      if (view.merge) await this.merged.review(tx, view);
      return true;
    });
  }

  private async planWhatIsDue(
    tx: Transaction,
    view: Surveyed,
    survey: Survey,
    orders: PlanOrder[],
    refusal: AutoplanRefusal | null,
  ) {
    const waitsForLocks = (await this.locks.waitOf(tx, view)) !== null;
    const due: PlanOrder[] = [];
    const causes = new Set<PlanCause>();
    for (const order of orders) {
      const cause = await this.causeToPlan(tx, view, order, waitsForLocks);
      if (!cause) continue;
      if (cause === 'autoplan' && refusal) {
        await this.teams.announce(tx, view, refusal);
        continue;
      }
      due.push(order);
      causes.add(cause);
    }
    if (due.length === 0) return;
    await this.planner.start(tx, view, survey, due, {
      origin: SYSTEM,
      commentId: null,
      causes: [...causes],
    });
  }

  private async causeToPlan(
    tx: Transaction,
    view: Surveyed,
    order: PlanOrder,
    waitsForLocks: boolean,
  ) {
    const { plan, project } = order.member;
    if (view.merge && plan?.voidedBy === 'closed') return 'merge';
    if (!plan) return this.mayAutoplan(view, order) ? 'autoplan' : null;
    // A merge without locks would only show how to undo what their holder has applied.
    const lock = view.merge && !waitsForLocks && (await this.locks.find(tx, project.projectKey));
    if (lock && lock.number !== view.number) return null;
    return whyReplan({
      plan,
      current: await this.planner.basisOf(tx, view, order.target),
      waitsForLocks,
      unresolved: (await this.projects.findUnresolved(tx, view.repoId, project)) !== null,
    });
  }

  private mayAutoplan({ pull, merge, fix }: Surveyed, { member, target }: PlanOrder): boolean {
    if (pull.origin !== 'branch') return false;
    if (merge || fix || member.project.applied !== 'no') return true;
    const { autoplan, allowDraftPulls, conversation } = this.runtime.settings;
    if (hasLabel(pull, conversation.stopLabels.autoplan)) return false;
    return autoplan && target.project.autoplan && (!pull.draft || allowDraftPulls);
  }
}

/** Read after the head, so whoever comments later could have seen that head. */
async function lastCommentId({ repository, pull }: Surveyed): Promise<number> {
  return (await repository.forge.listComments(pull)).at(-1)?.id ?? 0;
}
