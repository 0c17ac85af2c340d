import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { WORKER } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { planSubject } from '../plans/plan-rules.js';
import { Plans } from '../plans/plans.js';
import { RunToken } from '../run-tokens/run-token.entity.js';
import { RunTokens } from '../run-tokens/run-tokens.js';
import { Run } from '../runs/run.entity.js';
import { Vault, type Sealed } from '../vault/vault.js';
import { StateLock, StateVersion } from './state.entities.js';

export interface StateFile {
  serial: number;
  lineage: string;
  content: Buffer;
}

/** Another run holds the lock, which it describes; or this run has ended. */
export type LockConflict = Pick<StateLock, 'info'>;

function sealedState(stateKey: string, artifactId: string): Sealed {
  return { id: artifactId, context: `state:${stateKey}:${artifactId}` };
}

@Injectable()
export class ManagedStates {
  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
    private readonly plans: Plans,
    private readonly runTokens: RunTokens,
    private readonly audit: AuditLog,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async read({ stateKey }: RunToken): Promise<Buffer | null> {
    const latest = await this.database.transaction((tx) => this.latest(tx, stateKey));
    return latest && this.vault.read(sealedState(stateKey, latest.artifactId));
  }

  async write(token: RunToken, state: StateFile): Promise<LockConflict | null> {
    const { stateKey, runId } = token;
    const artifactId = `state-${randomUUID()}`;
    await this.vault
      .write(sealedState(stateKey, artifactId), state.content)
      .catch(async (error) => {
        await this.database.transaction((tx) => this.vault.destroy(tx, artifactId));
        throw error;
      });
    return this.database.transaction(async (tx) => {
      const conflict = await this.findConflict(tx, token);
      const latest = await this.latest(tx, stateKey);
      // The engine repeats a write that a server was slow to answer, and may have moved on since.
      const isOvertaken =
        latest?.runId === runId && latest.lineage === state.lineage && latest.serial > state.serial;
      if (conflict || isOvertaken) {
        await this.vault.destroy(tx, artifactId);
        return conflict;
      }
      const version = (latest?.version ?? 0) + 1;
      const facts = { version, serial: state.serial, lineage: state.lineage };
      const writtenAt = this.runtime.now();
      await tx.insert(StateVersion, { ...facts, stateKey, artifactId, runId, writtenAt });
      const { planId } = await tx.findOneByOrFail(Run, { id: runId });
      await this.audit.record(tx, {
        ...WORKER,
        action: 'state.write',
        outcome: 'ok',
        subject: planSubject(await this.plans.get(tx, planId), runId),
        details: facts,
      });
      return null;
    });
  }

  lock(token: RunToken, info: string): Promise<LockConflict | null> {
    return this.database.transaction(async (tx) => {
      const conflict = await this.findConflict(tx, token);
      if (!conflict)
        await tx.save(StateLock, { stateKey: token.stateKey, runId: token.runId, info });
      return conflict;
    });
  }

  async unlock({ stateKey, runId }: RunToken): Promise<void> {
    await this.database.transaction((tx) => tx.delete(StateLock, { stateKey, runId }));
  }

  /** For a run whose processes are known to be gone. */
  async endAccess(tx: Transaction, runId: string): Promise<void> {
    await this.runTokens.revoke(tx, runId);
    await tx.delete(StateLock, { runId });
  }

  private async findConflict(tx: Transaction, token: RunToken): Promise<LockConflict | null> {
    // A paused server may go on with a request long after its run has ended.
    if (!(await tx.existsBy(RunToken, { runId: token.runId }))) return { info: '{}' };
    const lock = await tx.findOneBy(StateLock, { stateKey: token.stateKey });
    return lock && lock.runId !== token.runId ? lock : null;
  }

  private latest(tx: Transaction, stateKey: string): Promise<StateVersion | null> {
    return tx.findOne(StateVersion, { where: { stateKey }, order: { version: 'DESC' } });
  }
}
