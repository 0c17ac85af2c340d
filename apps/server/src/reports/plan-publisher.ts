import { Injectable } from '@nestjs/common';
import type { Acceptance } from '#core/command';
import type { ApprovalTally } from '#core/gate/approvals';
import type { Blocker } from '#core/gate/blocker';
import { cures } from '#core/gate/cures';
import { isRecovery } from '#core/operation';
import { findHazardBlockers } from '#core/gate/hazards';
import { destroys, findGroundBlockers } from '#core/gate/order';
import { findPolicyBlockers } from '#core/gate/policies';
import { findStateRisk } from '#core/gate/state-safety';
import { dependencyName } from '#projects/order';
import { Approvals } from '../approvals/approvals.js';
import { approvalPolicyOf } from '../approvals/given-approvals.js';
import { isClick, SYSTEM } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { consoleLinks } from '../common/console-links.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { LockReader } from '../locks/lock-reader.js';
import type { Delivery } from '../outbox/messages.js';
import { Outbox } from '../outbox/outbox.js';
import { isAfterMerge, triggerOf } from '../planning/merge-rules.js';
import { ProjectConfig } from '../planning/project-config.js';
import { isSettled, planSubject } from '../plans/plan-rules.js';
import { Plan } from '../plans/plan.entity.js';
import { Plans } from '../plans/plans.js';
import { PolicyApprovals } from '../policies/policy-approvals.js';
import { ProjectRecords } from '../projects/project-records.js';
import { Proposals } from '../proposals/proposals.js';
import type { Repository } from '../repositories/repositories.js';
import type { Batch } from '../runs/batch.entity.js';
import { Run } from '../runs/run.entity.js';
import { CarriedApprovals } from './carried-approvals.js';
import { postOnce } from './post-once.js';
import { serverCaveats } from './text/caveats.js';
import { sayWith } from './text/markdown.js';
import { planComment } from './text/plan-comment.js';
import type { PlanEntry, PlanReport } from './text/plan-report.js';
import { policiesText } from './text/policy-text.js';
import { VerboseLogs } from './verbose-logs.js';

/** Posts a batch's plans. From then on, and not before, they can be approved and applied. */
@Injectable()
export class PlanPublisher {
  constructor(
    private readonly database: Database,
    private readonly proposals: Proposals,
    private readonly plans: Plans,
    private readonly projects: ProjectRecords,
    private readonly config: ProjectConfig,
    private readonly approvals: Approvals,
    private readonly policyApprovals: PolicyApprovals,
    private readonly carried: CarriedApprovals,
    private readonly verbose: VerboseLogs,
    private readonly locks: LockReader,
    private readonly audit: AuditLog,
    private readonly outbox: Outbox,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async publish(repository: Repository, batch: Batch, delivery: Delivery): Promise<void> {
    const plans = await this.database.transaction((tx) => this.listUnpublished(tx, batch));
    // All of it was superseded, or cancelled by a command that has had its own reply.
    if (plans.every(({ status }) => status === 'cancelled')) return;
    const carried = await this.carried.read(repository, plans);
    const report = await this.database.transaction((tx) => this.draft(tx, batch, plans, carried));
    await this.verbose.attach(batch, report.entries);
    const say = sayWith(this.runtime.settings.executableName);
    const commentId = await postOnce(repository, batch.number, delivery, (limit) =>
      planComment(report, say, limit),
    );

    // No clock says what came first. A review that is not in this list came after the comment.
    const earlierReviews = await repository.forge.listReviews({
      repo: repository.name,
      number: batch.number,
    });
    await this.database.transaction(async (tx) => {
      await this.approvals.noteReviews(tx, batch, earlierReviews);
      for (const plan of plans) {
        await tx.update(Plan, plan.id, { commentId });
        const subject = planSubject(plan);
        await this.audit.record(tx, {
          ...SYSTEM,
          action: 'plan.publish',
          outcome: 'ok',
          subject,
          details: { comment: commentId },
        });
        await this.approvals.auditCarryOver(tx, plan, carried.get(plan.id)?.approvers ?? []);
      }
      await this.outbox.refreshStatuses(tx, batch);
      // Only a sync asks the gate, and a published plan may now pass it.
      const isAwaited = Boolean((await this.proposals.get(tx, batch)).awaited);
      const members = await this.proposals.members(tx, batch);
      if (isAwaited || members.some(({ plan }) => plan && this.isAfterMerge(plan)))
        await this.outbox.sync(tx, batch);
      if (this.runtime.settings.conversation.foldOutdatedPlans)
        await this.outbox.foldComments(tx, batch);
    });
  }

  private isAfterMerge(plan: Plan): boolean {
    return isAfterMerge(plan, this.config.settingsOf(plan.repoId, plan));
  }

  private async listUnpublished(tx: Transaction, batch: Batch): Promise<Plan[]> {
    const inFull = new Map(
      (await this.plans.listInFull(tx, batch.id)).map((plan) => [plan.id, plan]),
    );
    return (await this.proposals.members(tx, batch))
      .flatMap(({ project }) => inFull.get(project.planId ?? '') ?? [])
      .filter((plan) => plan.voidedBy === null && plan.commentId === null);
  }

  private async draft(
    tx: Transaction,
    batch: Batch,
    plans: Plan[],
    carried: Map<string, ApprovalTally>,
  ): Promise<PlanReport> {
    const runs = await tx.findBy(Run, { batchId: batch.id });
    const entries: PlanEntry[] = [];
    const { awaited = null, mergedSha } = await this.proposals.get(tx, batch);
    const unapplied = (await this.proposals.members(tx, batch))
      .filter(({ plan }) => !isSettled(plan) && !(plan && destroys(plan)))
      .map(({ project }) => project);
    for (const plan of plans) {
      const { approvals, hazards, policies, silenceComments } = this.config.settingsOf(
        plan.repoId,
        plan,
      );
      const { approvers = [], accepted = [] } = carried.get(plan.id) ?? {};
      const standings =
        policies && plan.counts
          ? await this.policyApprovals.standingsOnRecord(tx, plan, policies)
          : [];
      const requiredApprovals = approvalPolicyOf(approvals, plan).required;
      entries.push({
        plan,
        runId: runs.find(({ planId }) => planId === plan.id)?.id ?? null,
        url: consoleLinks(this.runtime.settings)('plans', plan.id),
        requiredApprovals,
        trigger: triggerOf({
          plan,
          afterMerge: this.isAfterMerge(plan),
          awaited,
          isApproved: requiredApprovals + approvers.length > 0,
        }),
        carriedFrom: approvers,
        waitsFor: unapplied
          .filter(({ projectKey }) => !destroys(plan) && plan.dependencyKeys.includes(projectKey))
          .map(dependencyName),
        severities: hazards,
        quiet: silenceComments.includes('plan'),
        warnings: [
          ...(await this.findWarnings(tx, plan, accepted)),
          ...findPolicyBlockers(standings),
        ],
        policies: policiesText(standings ?? [], this.runtime.settings.quietPolicyChecks),
      });
    }

    return {
      headSha: plans[0]?.basis.headSha ?? '',
      ...(awaited &&
        mergedSha && {
          merge: {
            mergedSha,
            commitSha: plans.find(({ removal }) => !removal)?.commitSha ?? mergedSha,
          },
        }),
      causes: batch.causes,
      configWarnings: batch.warnings,
      entries,
      wait: await this.locks.waitOf(tx, batch),
      caveats: serverCaveats(this.runtime.settings.execution),
      hideUnchanged: this.runtime.settings.conversation.hideUnchangedPlans,
      clickedBy: isClick(batch.origin) ? batch.origin.actor : undefined,
    };
  }

  private async findWarnings(
    tx: Transaction,
    plan: Plan,
    accepted: Acceptance[],
  ): Promise<Blocker[]> {
    const isToApply = plan.counts && !isSettled(plan) && !isRecovery(plan.operation);
    const warnings: Blocker[] = isToApply ? findGroundBlockers(plan) : [];
    const unresolved = await this.projects.findUnresolved(tx, plan.repoId, plan);
    if (unresolved && !cures(plan.operation, unresolved))
      warnings.push({ kind: 'unresolved', ...unresolved });
    const history = await this.projects.stateHistory(tx, plan.projectKey, plan.state);
    const risk = plan.status === 'ready' && plan.state && findStateRisk(plan.state, history);
    if (risk && !(risk.kind === 'state-moved' && accepted.includes(risk.kind))) warnings.push(risk);
    const severities = this.config.settingsOf(plan.repoId, plan).hazards;
    if (plan.status === 'ready') warnings.push(...findHazardBlockers(plan, severities, accepted));
    return [...warnings, ...(await this.approvals.findHolds(tx, plan, severities))];
  }
}
