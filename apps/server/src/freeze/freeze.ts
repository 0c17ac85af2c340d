import { Injectable } from '@nestjs/common';
import type { Origin } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { FreezeRecord } from './freeze.entity.js';

const ID = 1;

/** While it lasts, the gate lets no apply start in any repository. */
@Injectable()
export class Freeze {
  constructor(
    private readonly audit: AuditLog,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  find(tx: Transaction): Promise<FreezeRecord | null> {
    return tx.findOneBy(FreezeRecord, { id: ID });
  }

  async set(
    tx: Transaction,
    origin: Origin,
    { frozen, reason }: { frozen: boolean; reason: string },
  ): Promise<void> {
    if (!frozen && !(await this.find(tx))) return;
    if (frozen)
      await tx.save(FreezeRecord, { id: ID, by: origin.actor, reason, since: this.runtime.now() });
    else await tx.delete(FreezeRecord, ID);
    const action = frozen ? 'freeze.set' : 'freeze.lift';
    await this.audit.record(tx, {
      ...origin,
      action,
      outcome: 'ok',
      subject: {},
      details: { reason },
    });
  }
}
