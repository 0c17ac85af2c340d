import { Injectable } from '@nestjs/common';
import { messageOf, UnavailableError, UserError } from '#core/errors';
import type { Blocker } from '#core/gate/blocker';
import { refOf } from '#core/project';
import type { ApplyRunSpec } from '#core/run-gateway';
import { Approvals } from '../approvals/approvals.js';
import { AuditLog } from '../audit/audit-log.js';
import { isApiSecret } from '../auth/api-origin.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { Locks } from '../locks/locks.js';
import { Outbox } from '../outbox/outbox.js';
import { RunSpecs } from '../planning/run-specs.js';
import { Surveyor } from '../planning/surveyor.js';
import { bundleOf, planSubject } from '../plans/plan-rules.js';
import { Plan } from '../plans/plan.entity.js';
import { Plans } from '../plans/plans.js';
import { ProjectRecords } from '../projects/project-records.js';
import { PullReader } from '../proposals/pull-reader.js';
import { Pushers } from '../proposals/pushers.js';
import { Repositories } from '../repositories/repositories.js';
import { Batch } from '../runs/batch.entity.js';
import { Leases } from '../runs/leases.js';
import { rescuedStateOf } from '../runs/run-artifacts.js';
import { RunEvents } from '../runs/run-events.js';
import { Run } from '../runs/run.entity.js';
import { Runs } from '../runs/runs.js';
import { Vault } from '../vault/vault.js';
import { GateKeeper, type Evidence, type Verdict } from './gate-keeper.js';
import { WorldChecks } from './world-checks.js';

const MOST_READINGS = 3;
/** Only a server that was paused, or a database that was down, takes this long to act on them. */
const FACTS_LIFETIME_MS = 20_000;

interface Claim {
  run: Run;
  nodeId: string;
  plan: Plan;
  batch: Batch;
}

interface Facts {
  evidence: Evidence;
  actorCanWrite: boolean;
  pushers: string[];
}

/** The only place where a plan is spent and apply credentials are handed out. */
@Injectable()
export class ApplyClaims {
  constructor(
    private readonly database: Database,
    private readonly repositories: Repositories,
    private readonly reader: PullReader,
    private readonly pushers: Pushers,
    private readonly surveyor: Surveyor,
    private readonly gate: GateKeeper,
    private readonly world: WorldChecks,
    private readonly plans: Plans,
    private readonly runs: Runs,
    private readonly leases: Leases,
    private readonly specs: RunSpecs,
    private readonly approvals: Approvals,
    private readonly locks: Locks,
    private readonly projects: ProjectRecords,
    private readonly vault: Vault,
    private readonly audit: AuditLog,
    private readonly outbox: Outbox,
    private readonly events: RunEvents,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async claim(run: Run, nodeId: string): Promise<ApplyRunSpec | null> {
    if (await this.database.transaction((tx) => this.world.findUnfinished(tx, run))) return null;
    const claim = await this.database.transaction(async (tx) => ({
      run,
      nodeId,
      plan: await this.plans.get(tx, run.planId),
      batch: await tx.findOneByOrFail(Batch, { id: run.batchId }),
    }));
    let facts: Facts;
    try {
      facts = await this.readFacts(claim);
    } catch (error) {
      return this.database.transaction((tx) => this.cannotRead(tx, claim, error));
    }
    const readAt = this.runtime.now();
    return this.database.transaction(async (tx) => {
      if (this.runtime.now() - readAt > FACTS_LIFETIME_MS) return null;
      if (!(await this.runs.findClaimable(tx, run.id))) return null;
      if (await this.world.findUnfinished(tx, run)) return null;
      const world = await this.world.verdictFor(tx, run);
      const verdict = await this.gate.check(tx, facts.evidence, {
        actorCanWrite: facts.actorCanWrite,
        commentId: claim.batch.commentId ?? 0,
        alreadyQueued: false,
        othersNotReady: [],
        batchId: run.batchId,
        world,
      });
      if (verdict.blockers.length > 0) return this.refuse(tx, claim, verdict.blockers);
      // An operation has no saved plan to compare, and checks the state's serial by itself.
      if (facts.evidence.settings.verifyBeforeApply && !claim.plan.operation && !world) {
        return this.checkWorld(tx, claim);
      }
      return this.spend(tx, claim, facts, verdict);
    });
  }

  /** The apply stays queued, and is offered again when the check has ended. */
  private async checkWorld(tx: Transaction, claim: Claim): Promise<null> {
    if (!claim.plan.verified) {
      const output = 'Its workflow does not apply a saved plan, so there is none to compare with.';
      return this.refuse(tx, claim, [{ kind: 'world-unchecked', output }]);
    }
    await this.world.start(tx, claim.run, claim.batch.origin);
    return null;
  }

  private async readFacts({ plan, batch }: Claim): Promise<Facts> {
    const repository = this.repositories.find(plan.repoId);
    if (!repository) throw new UserError(`${plan.repoId} is no longer on --repo-allowlist`);
    for (let attempt = 0; attempt < MOST_READINGS; attempt++) {
      const view = await this.surveyor.survey(await this.reader.read(repository, plan.number));
      const baseSha = view.survey?.found.baseSha;
      const pushes = baseSha ? await this.pushers.list(repository, view.pull, baseSha) : [];
      const facts = {
        pushers: [...new Set(pushes.map(({ user }) => user))],
        evidence: await this.gate.gather(view, plan, plan),
        // Write access was shown when the apply was asked for; this catches its loss since.
        actorCanWrite:
          isApiSecret(batch.origin.actor) ||
          // A merge cannot be taken back, and the forge has allowed it.
          batch.origin.source === 'forge' ||
          (await repository.forge.canWrite(repository.name, batch.origin.actor)) !== false,
      };
      // All that can take seconds, in which someone may push or withdraw a review.
      if (await this.reader.isStill(view)) return facts;
    }
    throw new UnavailableError(`${plan.proposalId} keeps changing`);
  }

  /** An outage only delays the apply. Anything else that cannot be read refuses it. */
  private async cannotRead(tx: Transaction, claim: Claim, error: unknown): Promise<null> {
    const { run } = claim;
    this.runtime.logger.warn(
      { runId: run.id },
      `The gate could not read its facts: ${messageOf(error)}`,
    );
    if (!(await this.runs.findClaimable(tx, run.id))) return null;
    if (!(error instanceof UnavailableError)) {
      return this.refuse(tx, claim, [{ kind: 'unreadable', message: messageOf(error) }]);
    }
    await tx.update(Run, run.id, { notBefore: this.runtime.now() + (error.retryAfterMs ?? 0) });
    return null;
  }

  private async refuse(
    tx: Transaction,
    { run, plan, batch }: Claim,
    blockers: Blocker[],
  ): Promise<null> {
    const { refusals } = await tx.findOneByOrFail(Batch, { id: batch.id });
    await tx.update(Batch, batch.id, {
      refusals: [...refusals, { project: refOf(plan), blockers }],
    });
    await this.audit.record(tx, {
      ...batch.origin,
      action: 'apply.start',
      outcome: 'refused',
      subject: planSubject(plan, run.id),
      details: { blockers },
    });
    this.events.blocked(blockers);
    await this.runs.end(tx, run, 'refused');
    // The gate may have seen a push or a close that no webhook has told us of.
    await this.outbox.sync(tx, plan);
    return null;
  }

  private async spend(
    tx: Transaction,
    claim: Claim,
    { evidence, pushers }: Facts,
    verdict: Verdict,
  ): Promise<ApplyRunSpec | null> {
    const { run, plan, batch } = claim;
    const bundleKey = await this.vault.findKey(tx, bundleOf(plan)).catch(() => null);
    if (!bundleKey) {
      return this.refuse(tx, claim, [
        { kind: 'unreadable', message: "the saved plan's key is missing or is not its own" },
      ]);
    }
    const lease = await this.leases.take(tx, run, claim.nodeId);
    if (!lease) return null;
    const { affected } = await tx.update(
      Plan,
      { id: plan.id, status: 'ready' },
      { status: 'spent' },
    );
    if (affected !== 1) throw new Error(`Plan ${plan.id} was spent by someone else.`);
    await this.approvals.spend(tx, plan);
    await this.locks.markAppliedUnder(tx, plan);
    await this.projects.recordApplyStart(tx, plan, run.id);
    await this.audit.record(tx, {
      ...batch.origin,
      action: 'apply.start',
      outcome: 'ok',
      subject: planSubject(plan, run.id),
      details: {
        author: evidence.view.pull.author,
        pushers,
        approvers: verdict.approvals.approvers,
        accepted: verdict.approvals.accepted,
        fingerprint: plan.fingerprint,
        operation: plan.operation ?? undefined,
        counts: plan.counts,
        hazards: plan.hazards,
        policies: plan.policies
          ? verdict.policies.map(({ set, outcome, approvers }) => ({ set, outcome, approvers }))
          : undefined,
        verified: plan.verified,
      },
    });
    await this.outbox.refreshStatuses(tx, plan);
    const { approvers } = verdict.approvals;
    return {
      ...(await this.specs.build(tx, { run, plan, lease, approvers }, evidence.settings)),
      phase: 'apply',
      bundleKey,
      rescuedStateKey: await this.vault.createKey(tx, rescuedStateOf(run.id)),
    };
  }
}
