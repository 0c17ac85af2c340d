import { Injectable } from '@nestjs/common';
import { Equal, IsNull, LessThan, Or } from 'typeorm';
import { sha256 } from '#core/digest';
import type { Lease } from '#core/run-gateway';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { newToken } from '../common/tokens.js';
import type { Transaction } from '../database/database.js';
import { RunEvents } from './run-events.js';
import { Run } from './run.entity.js';

@Injectable()
export class Leases {
  constructor(
    private readonly events: RunEvents,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** Null if someone else was first. */
  async take(tx: Transaction, run: Run, nodeId: string): Promise<Lease | null> {
    const token = newToken();
    const now = this.runtime.now();
    const { affected } = await tx.update(
      Run,
      { id: run.id, status: 'queued' },
      {
        status: 'running',
        nodeId,
        leaseDigest: sha256(token),
        leaseExpiresAt: now + this.runtime.settings.leaseTimeoutMs,
        startedAt: now,
      },
    );
    if (affected === 1) this.events.claimed(run, nodeId);
    return affected === 1 ? { runId: run.id, token } : null;
  }

  /** The run, if its result is still wanted from this worker. A lost apply's always is. */
  async findHeld(tx: Transaction, lease: Lease): Promise<Run | null> {
    const run = await tx.findOneBy(Run, { id: lease.runId, leaseDigest: sha256(lease.token) });
    const wanted = run?.status === 'running' || (run?.status === 'lost' && run.phase === 'apply');
    return wanted ? run : null;
  }

  async renew(tx: Transaction, run: Run): Promise<void> {
    const timeout = this.runtime.settings.leaseTimeoutMs;
    const leaseExpiresAt = this.runtime.now() + timeout;
    // Heartbeats are frequent so that a cancel is quick; most of them need no write.
    if (leaseExpiresAt - (run.leaseExpiresAt ?? 0) < timeout / 10) return;
    await tx.update(Run, run.id, { leaseExpiresAt });
  }

  listExpired(tx: Transaction): Promise<Run[]> {
    return tx.findBy(Run, { status: 'running', leaseExpiresAt: LessThan(this.runtime.now()) });
  }

  /** Those of this server's embedded workers. A release that had no others did not note whose. */
  listOwn(tx: Transaction): Promise<Run[]> {
    return tx.findBy(Run, { status: 'running', nodeId: Or(Equal(this.runtime.nodeId), IsNull()) });
  }
}
