import { Injectable } from '@nestjs/common';
import { IsNull } from 'typeorm';
import type { Notice } from '#core/notice';
import { Approval } from '../approvals/approval.entities.js';
import { SYSTEM } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { ApiToken, StoredSession } from '../auth/auth.entities.js';
import { ConsoleAction } from '../commands/console-action.entity.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { FleetNode } from '../fleet/node.entity.js';
import { Freeze } from '../freeze/freeze.js';
import { OutboxMessage } from '../outbox/outbox-message.entity.js';
import { Outbox } from '../outbox/outbox.js';
import { bundleOf, planSubject } from '../plans/plan-rules.js';
import { Plan } from '../plans/plan.entity.js';
import { PolicyApproval } from '../policies/policy-approval.entity.js';
import { whereLive } from '../proposals/awaited-merge.js';
import { Proposal } from '../proposals/proposal.entity.js';
import { SentStatus } from '../reports/sent-status.entity.js';
import { IdentityGrant } from '../run-tokens/identity-grant.entity.js';
import { RunToken } from '../run-tokens/run-token.entity.js';
import { Run } from '../runs/run.entity.js';
import { UNFINISHED } from '../runs/runs.js';
import { StateLock } from '../state/state.entities.js';
import { InstallationRecord } from '../vault/installation.entity.js';
import { Vault } from '../vault/vault.js';

const NOTICE: Notice = {
  kind: 'text',
  markdown:
    '**Planlock was restored from a backup.** The plans and approvals of this pull request are void, and earlier commands are not run. ' +
    'Planlock knows nothing of what was applied after the backup. Once an admin has lifted the freeze on applies, plan and approve again.',
};

export interface Voided {
  plans: number;
  approvals: number;
  /** Those that were running. */
  unresolvedApplies: number;
}

/** Ends all that restored records allow, as any of it may have been used up or taken back since. */
@Injectable()
export class Aftermath {
  constructor(
    private readonly audit: AuditLog,
    private readonly freeze: Freeze,
    private readonly outbox: Outbox,
    private readonly vault: Vault,
    @InjectRuntime() private readonly runtime: Pick<Runtime, 'now'>,
  ) {}

  /** `takenAt` is null for a database that was restored by other means. */
  async settle(tx: Transaction, takenAt: string | null): Promise<Voided> {
    const restoredHead = await this.audit.head(tx);
    await this.repeatNoMessage(tx);
    const applying = await this.endRuns(tx);
    const plans = await this.voidPlans(tx, applying);
    const voided = {
      plans: plans.length,
      approvals: await this.dropApprovals(tx),
      unresolvedApplies: applying.length,
    };
    await this.dropCommands(tx);
    for (const credentials of [StoredSession, ApiToken, RunToken, IdentityGrant])
      await tx.deleteAll(credentials);
    await this.tellPulls(tx, new Set(plans.map(({ proposalId }) => proposalId)));
    await this.audit.record(tx, {
      ...SYSTEM,
      action: 'store.restore',
      outcome: 'ok',
      subject: {},
      details: { takenAt, restoredHead, ...voided },
    });
    await this.freeze.set(tx, SYSTEM, { frozen: true, reason: 'a backup was restored' });
    await this.audit.checkpoint(tx);
    return voided;
  }

  /** A waiting comment may have been posted since. A retry looks for it first. */
  private async repeatNoMessage(tx: Transaction): Promise<void> {
    await tx.updateAll(OutboxMessage, { claimed: false, attempts: () => 'attempts + 1' });
  }

  /** Returns the applies that were running. Queued ones are left for the gate to refuse. */
  private async endRuns(tx: Transaction): Promise<Run[]> {
    const now = this.runtime.now();
    await tx.update(
      Run,
      { phase: 'plan', status: UNFINISHED },
      { status: 'withdrawn', endedAt: now },
    );
    const running = { phase: 'apply', status: 'running' } as const;
    // The first server to start gives up runs that are nobody's, and tells their pulls.
    await tx.update(Run, running, { nodeId: null, leaseDigest: null, leaseExpiresAt: now });
    await tx.deleteAll(StateLock);
    await tx.update(FleetNode, { leftAt: IsNull() }, { leftAt: now });
    return tx.findBy(Run, running);
  }

  /** Expired ones too, to which a review from after the backup would otherwise be tied. */
  private async voidPlans(tx: Transaction, applying: Run[]): Promise<Plan[]> {
    const standing = await tx.findBy(Plan, [{ voidedBy: IsNull() }, { voidedBy: 'expired' }]);
    const plans = standing.filter(({ id }) => !applying.some(({ planId }) => planId === id));
    for (const plan of plans) {
      // As after an unlock, nothing is planned unasked: the state may need repair first.
      await tx.update(Plan, plan.id, { voidedBy: 'restored' });
      await this.vault.destroy(tx, bundleOf(plan).id);
      const subject = planSubject(plan);
      await this.audit.record(tx, { ...SYSTEM, action: 'plan.void', outcome: 'restored', subject });
    }
    return plans;
  }

  private async dropApprovals(tx: Transaction): Promise<number> {
    let count = 0;
    for (const kind of [Approval, PolicyApproval]) {
      count += (await tx.delete(kind, { endedBy: IsNull() })).affected ?? 0;
    }
    return count;
  }

  private async dropCommands(tx: Transaction): Promise<void> {
    await tx.update(ConsoleAction, { status: 'pending' }, { status: 'answered', reply: NOTICE });
    // Comments older than the installation are never run. Forges round their times down.
    const installedAt = Math.ceil(this.runtime.now() / 1000) * 1000;
    await tx.updateAll(InstallationRecord, { installedAt });
  }

  private async tellPulls(tx: Transaction, withVoidedPlans: Set<string>): Promise<void> {
    // The forge may show any status by now.
    await tx.updateAll(SentStatus, { digest: null });
    for (const pull of await tx.findBy(Proposal, whereLive({}))) {
      if (withVoidedPlans.has(pull.id)) await this.outbox.notify(tx, pull, NOTICE);
      await this.outbox.sync(tx, pull);
    }
  }
}
