import { Injectable } from '@nestjs/common';
import { Not } from 'typeorm';
import { resolveHooks } from '#config/resolve-hooks';
import type { Hook } from '#core/hooks';
import type { Origin } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { pullSubject } from '../audit/subjects.js';
import { ownedBy, proposalIdOf, type PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { Outbox } from '../outbox/outbox.js';
import { RunTokens } from '../run-tokens/run-tokens.js';
import { Run } from '../runs/run.entity.js';
import { Runs, UNFINISHED } from '../runs/runs.js';
import { HookFiles } from './hook-files.js';
import { HookRun, type HookVerdict } from './hook-run.entity.js';

export type NewHookRun = PullAddress &
  Pick<
    HookRun,
    | 'cause'
    | 'key'
    | 'occasion'
    | 'args'
    | 'headSha'
    | 'baseBranch'
    | 'baseSha'
    | 'commitSha'
    | 'filesId'
  >;

export function hookSubject(run: HookRun) {
  return { ...pullSubject(run), commit: run.headSha, run: run.id };
}

export function pendingVerdicts(hooks: Hook[]): HookVerdict[] {
  return hooks.map(({ description }) => ({
    description,
    state: 'pending',
    text: 'in progress...',
  }));
}

/** Starts and ends runs of hooks. */
@Injectable()
export class HookRecords {
  constructor(
    private readonly runs: Runs,
    private readonly runTokens: RunTokens,
    private readonly files: HookFiles,
    private readonly audit: AuditLog,
    private readonly outbox: Outbox,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  hooksOf(run: Pick<HookRun, 'repoId' | 'baseBranch' | 'occasion'>): Hook[] {
    return resolveHooks(this.runtime.settings.repoConfig, run, run.occasion);
  }

  /** Oldest first, without those that were withdrawn, as a restore does to their runs alone. */
  async list(
    tx: Transaction,
    pull: PullAddress,
    where: { key: string } | { headSha: string },
  ): Promise<HookRun[]> {
    const all = await tx.find(HookRun, {
      where: { ...where, proposalId: proposalIdOf(pull), status: Not('withdrawn') },
      order: { position: 'ASC' },
    });
    const found: HookRun[] = [];
    for (const run of all) {
      if (run.status !== 'waiting' || (await this.findUnfinished(tx, run))) found.push(run);
    }
    return found;
  }

  async start(tx: Transaction, wanted: NewHookRun, origin: Origin): Promise<void> {
    const id = await this.runs.startSideRun(tx, wanted, 'hooks', origin);
    const run = tx.create(HookRun, {
      ...wanted,
      ...ownedBy(wanted),
      id,
      position: await tx.countBy(HookRun, { proposalId: proposalIdOf(wanted) }),
      status: 'waiting',
      verdicts: pendingVerdicts(this.hooksOf(wanted)),
    });
    await tx.insert(HookRun, run);
    const { when, command } = run.occasion;
    await this.audit.record(tx, {
      ...origin,
      action: 'hooks.request',
      outcome: 'ok',
      subject: hookSubject(run),
      details: { when, command, checkout: run.commitSha },
    });
    await this.outbox.refreshStatuses(tx, run);
  }

  /** For a run that leaves no verdicts of its own. */
  async break(tx: Transaction, id: string, failure: string, how: 'failed' | 'withdrawn') {
    const run = await tx.findOneByOrFail(HookRun, { id });
    const text = how === 'failed' ? 'failed.' : 'cancelled.';
    const verdicts = run.verdicts.map((one) => ({ ...one, state: 'failure' as const, text }));
    await this.files.release(tx, run);
    await this.end(tx, run, { status: 'broken', verdicts, failure }, how);
  }

  async end(
    tx: Transaction,
    run: HookRun,
    result: Pick<HookRun, 'status' | 'verdicts' | 'failure'>,
    how: 'hooks-ran' | 'failed' | 'withdrawn',
  ): Promise<void> {
    await tx.update(HookRun, run.id, result);
    const unfinished = await this.findUnfinished(tx, run);
    if (unfinished) await this.runs.end(tx, unfinished, how);
    await this.runTokens.revoke(tx, run.id);
    await this.audit.record(tx, {
      actor: 'planlock',
      source: how === 'withdrawn' ? 'system' : 'worker',
      action: 'hooks.finish',
      outcome: result.status,
      subject: hookSubject(run),
      details: { hooks: result.verdicts.map(({ description, state }) => ({ description, state })) },
    });
    if (run.occasion.when === 'pre' && result.status !== 'withdrawn')
      await this.outbox.sync(tx, run);
  }

  async withdraw(tx: Transaction, run: HookRun): Promise<void> {
    await this.files.release(tx, run);
    await this.end(tx, run, { status: 'withdrawn', verdicts: [], failure: null }, 'withdrawn');
  }

  /** At a push, retarget or close. Post hooks still run, for what has been done. */
  async retire(tx: Transaction, pull: PullAddress): Promise<void> {
    const proposalId = proposalIdOf(pull);
    for (const run of await tx.findBy(HookRun, { proposalId, status: Not('withdrawn') })) {
      if (!(await this.findUnfinished(tx, run))) await this.files.release(tx, run);
      else if (run.occasion.when === 'pre') await this.withdraw(tx, run);
    }
    await tx.update(HookRun, { proposalId }, { key: null });
  }

  private async findUnfinished(tx: Transaction, { id, status }: HookRun): Promise<Run | null> {
    if (status !== 'waiting') return null;
    return tx.findOneBy(Run, { id, status: UNFINISHED });
  }
}
