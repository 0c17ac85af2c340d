import { Injectable } from '@nestjs/common';
import { IsNull } from 'typeorm';
import { findHazardBlockers, type HazardBlocker } from '#core/gate/hazards';
import type { Severities } from '#core/hazard';
import type { Review } from '#forge/forge';
import { SYSTEM, type Origin } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { pullSubject } from '../audit/subjects.js';
import { proposalIdOf, type PullAddress } from '../common/pull-address.js';
import type { Transaction } from '../database/database.js';
import { isOpenToApproval, isUnchangedWithGatedHazard, planSubject } from '../plans/plan-rules.js';
import type { Plan } from '../plans/plan.entity.js';
import { PolicyApprovals } from '../policies/policy-approvals.js';
import { Proposals } from '../proposals/proposals.js';
import { Approval, SeenReview } from './approval.entities.js';

@Injectable()
export class Approvals {
  constructor(
    private readonly proposals: Proposals,
    private readonly policyApprovals: PolicyApprovals,
    private readonly audit: AuditLog,
  ) {}

  /** Every approval ever given for the plan's project on its pull, oldest first. */
  listFor(tx: Transaction, { proposalId, projectKey }: Plan): Promise<Approval[]> {
    return tx.find(Approval, { where: { proposalId, projectKey }, order: { id: 'ASC' } });
  }

  async give(
    tx: Transaction,
    plan: Plan,
    origin: Origin,
    how: Pick<Approval, 'reviewId' | 'accepts'>,
  ) {
    const { proposalId, projectKey, fingerprint } = plan;
    if (fingerprint === null) throw new Error(`Plan ${plan.id} has no fingerprint to approve.`);
    const user = origin.actor;
    await tx.insert(Approval, {
      ...how,
      proposalId,
      projectKey,
      planId: plan.id,
      fingerprint,
      user,
    });
    await this.audit.record(tx, {
      ...origin,
      action: 'approval.give',
      outcome: 'recorded',
      subject: planSubject(plan),
      details: { ...how, fingerprint },
    });
  }

  /** Ties each new approving review to the plans that are published at its commit right now. */
  async noteReviews(tx: Transaction, pull: PullAddress, reviews: Review[]): Promise<void> {
    const proposalId = proposalIdOf(pull);
    const seen = new Set(
      (await tx.findBy(SeenReview, { proposalId })).map(({ reviewId }) => reviewId),
    );
    const fresh = reviews.filter(({ id, verdict }) => verdict !== 'unknown' && !seen.has(id));
    if (fresh.length === 0) return;
    const published = (await this.proposals.members(tx, pull))
      .map(({ plan }) => plan)
      .filter(isOpenToApproval);
    for (const review of fresh) {
      await tx.insert(SeenReview, { proposalId, reviewId: review.id });
      if (review.verdict === 'changes-requested') {
        // The forge ends their earlier reviews, but knows nothing of their comments and clicks.
        const theirs = { proposalId, user: review.author, reviewId: IsNull(), endedBy: IsNull() };
        await tx.update(Approval, theirs, { endedBy: 'request-changes' });
        continue;
      }
      const origin: Origin = { actor: review.author, source: 'forge' };
      const covered = published.filter((plan) => plan.basis.headSha === review.commitSha);
      for (const plan of covered)
        await this.give(tx, plan, origin, { reviewId: review.id, accepts: [] });
      if (covered.length > 0) continue;
      await this.audit.record(tx, {
        ...origin,
        action: 'approval.give',
        outcome: 'refused',
        subject: pullSubject(pull),
        details: { reviewId: review.id, why: 'no-published-plan' },
      });
    }
  }

  /** What keeps a plan without changes from counting as up to date. Like a status, it goes by our records. */
  async findHolds(tx: Transaction, plan: Plan, severities: Severities): Promise<HazardBlocker[]> {
    if (!isUnchangedWithGatedHazard(plan, severities)) return [];
    const given = (await this.listFor(tx, plan)).filter((approval) => covers(approval, plan));
    return findHazardBlockers(
      plan,
      severities,
      given.flatMap(({ accepts }) => accepts),
    );
  }

  /** Those given for an earlier plan that this one equals. */
  async listCarriedTo(tx: Transaction, plan: Plan): Promise<Approval[]> {
    const approvals = await this.listFor(tx, plan);
    return approvals.filter((approval) => covers(approval, plan) && approval.planId !== plan.id);
  }

  /** `counted` are the people whose approval the gate would count. */
  async auditCarryOver(tx: Transaction, plan: Plan, counted: string[]): Promise<void> {
    for (const { user, planId } of await this.listCarriedTo(tx, plan)) {
      if (!counted.includes(user)) continue;
      await this.audit.record(tx, {
        ...SYSTEM,
        action: 'approval.carry-over',
        outcome: 'ok',
        subject: planSubject(plan),
        details: { approver: user, fromPlan: planId, fingerprint: plan.fingerprint },
      });
    }
  }

  /** Also those for the project's other plans, which were about the state before this apply. */
  async spend(tx: Transaction, { proposalId, projectKey }: Plan): Promise<void> {
    await tx.update(Approval, { proposalId, projectKey, endedBy: IsNull() }, { endedBy: 'apply' });
    await this.policyApprovals.spend(tx, { proposalId, projectKey });
  }

  async endAll(tx: Transaction, pull: PullAddress, endedBy: 'close' | 'retarget'): Promise<void> {
    await this.policyApprovals.endAll(tx, pull, endedBy);
    const live = { proposalId: proposalIdOf(pull), endedBy: IsNull() };
    const { affected } = await tx.update(Approval, live, { endedBy });
    if (!affected) return;
    await this.audit.record(tx, {
      ...SYSTEM,
      action: 'approval.end',
      outcome: endedBy,
      subject: pullSubject(pull),
    });
  }
}

export function covers(approval: Approval, plan: Plan): boolean {
  return approval.endedBy === null && approval.fingerprint === plan.fingerprint;
}
