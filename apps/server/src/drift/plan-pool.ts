import { Injectable } from '@nestjs/common';
import type { Transaction } from '../database/database.js';
import { isLive } from '../fleet/fleet-rules.js';
import { Fleet } from '../fleet/fleet.js';
import { Run } from '../runs/run.entity.js';
import { Runs } from '../runs/runs.js';
import { sideKindOf } from '../runs/side-run.js';
import { PENDING } from './checks.js';
import type { Pool } from './pool-rules.js';

@Injectable()
export class PlanPool {
  constructor(
    private readonly fleet: Fleet,
    private readonly runs: Runs,
  ) {}

  async read(tx: Transaction): Promise<Pool> {
    const slots = (await this.fleet.list(tx))
      .filter((node) => node.role !== 'apply' && isLive(node, this.fleet.moment))
      .reduce((sum, { poolSize }) => sum + poolSize, 0);
    const pool = { slots, waiting: 0, running: 0, checks: 0 };
    for (const run of await tx.findBy(Run, { phase: 'plan', status: PENDING })) {
      if (sideKindOf(run) === 'drift') pool.checks++;
      else if (run.status === 'running') pool.running++;
      // A run that waits for the one before it has no use for a slot.
      else if (pool.waiting < slots && (await this.runs.findClaimable(tx, run.id))) pool.waiting++;
    }
    return pool;
  }
}
