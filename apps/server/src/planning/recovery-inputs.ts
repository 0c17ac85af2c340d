import { Injectable } from '@nestjs/common';
import { isRecovery } from '#core/operation';
import type { RecoveryInput, StateSource } from '#core/recovery';
import { Database } from '../database/database.js';
import { Plan } from '../plans/plan.entity.js';
import { rescuedStateOf } from '../runs/run-artifacts.js';
import { Run } from '../runs/run.entity.js';
import { Vault } from '../vault/vault.js';
import { findManagedLock, recallLock } from './lock-sightings.js';

/** What only the server can tell the preview of a push, or of a lock's release. */
@Injectable()
export class RecoveryInputs {
  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
  ) {}

  async of(plan: Plan): Promise<RecoveryInput | undefined> {
    const { operation } = plan;
    if (!isRecovery(operation)) return undefined;
    if (operation.kind === 'state-push')
      return { ...(await this.read(operation.source)), cutOff: [] };
    return this.database.read(async (tx) =>
      plan.managedState
        ? { lock: (await findManagedLock(tx, plan))?.holder ?? null, cutOff: [] }
        : recallLock(tx, plan),
    );
  }

  private async read(source: StateSource): Promise<Pick<RecoveryInput, 'state' | 'baseSerial'>> {
    if (source.kind === 'managed') throw new Error('A move out is previewed by a plan run.');
    const state = await this.vault.read(rescuedStateOf(source.runId));
    const applied = await this.database.read(async (tx) => {
      const run = await tx.findOneBy(Run, { id: source.runId });
      return run && tx.findOneBy(Plan, { id: run.planId });
    });
    return { state: state.toString(), baseSerial: applied?.apply?.backendSerial };
  }
}
