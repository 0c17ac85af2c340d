import { Injectable } from '@nestjs/common';
import { In, IsNull } from 'typeorm';
import { isOwner, standingsOf } from '#core/gate/policies';
import type { Policies, PolicyResult, PolicyStanding } from '#core/policy';
import { SYSTEM, type AuditSubject, type Origin } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { pullSubject } from '../audit/subjects.js';
import { proposalIdOf, type PullAddress } from '../common/pull-address.js';
import type { Transaction } from '../database/database.js';
import { planSubject } from '../plans/plan-rules.js';
import type { Plan } from '../plans/plan.entity.js';
import { PolicyApproval } from './policy-approval.entity.js';

type ProjectOfPull = Pick<Plan, 'proposalId' | 'projectKey'>;

@Injectable()
export class PolicyApprovals {
  constructor(private readonly audit: AuditLog) {}

  /** Those that have not ended, oldest first. */
  listFor(tx: Transaction, { proposalId, projectKey }: ProjectOfPull): Promise<PolicyApproval[]> {
    const where = { proposalId, projectKey, endedBy: IsNull() };
    return tx.find(PolicyApproval, { where, order: { id: 'ASC' } });
  }

  /** For comments and statuses. It takes on trust what only the forge knows; the gate asks again. */
  async standingsOnRecord(
    tx: Transaction,
    plan: Plan,
    policies: Policies,
  ): Promise<PolicyStanding[] | null> {
    return standingsOf(plan, policies, await this.listFor(tx, plan), (user, rule) =>
      isOwner({ user, inTeam: true }, rule),
    );
  }

  async give(tx: Transaction, plan: Plan, origin: Origin, result: PolicyResult): Promise<void> {
    const { id: planId, proposalId, projectKey, fingerprint } = plan;
    if (fingerprint === null) throw new Error(`Plan ${planId} has no fingerprint to approve.`);
    const user = origin.actor;
    await tx.insert(PolicyApproval, { proposalId, projectKey, planId, fingerprint, user, result });
    await this.audit.record(tx, {
      ...origin,
      action: 'policy.approve',
      outcome: 'recorded',
      subject: planSubject(plan),
      details: { set: result.set, fingerprint },
    });
  }

  /** Takes back everyone's approvals of one set. */
  async clear(
    tx: Transaction,
    project: ProjectOfPull,
    set: string,
    by: Origin & { subject: AuditSubject },
  ): Promise<void> {
    const given = (await this.listFor(tx, project)).filter(({ result }) => result.set === set);
    await tx.update(PolicyApproval, { id: In(given.map(({ id }) => id)) }, { endedBy: 'clear' });
    await this.audit.record(tx, {
      ...by,
      action: 'policy.clear',
      outcome: 'ok',
      details: { set, approvers: [...new Set(given.map(({ user }) => user))] },
    });
  }

  async spend(tx: Transaction, { proposalId, projectKey }: ProjectOfPull): Promise<void> {
    const live = { proposalId, projectKey, endedBy: IsNull() };
    await tx.update(PolicyApproval, live, { endedBy: 'apply' });
  }

  async endAll(tx: Transaction, pull: PullAddress, endedBy: 'close' | 'retarget'): Promise<void> {
    const live = { proposalId: proposalIdOf(pull), endedBy: IsNull() };
    const { affected } = await tx.update(PolicyApproval, live, { endedBy });
    if (!affected) return;
    const subject = pullSubject(pull);
    await this.audit.record(tx, { ...SYSTEM, action: 'policy.clear', outcome: endedBy, subject });
  }
}
