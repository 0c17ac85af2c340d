import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import {
  MAX_DESTINATION_LENGTH,
  MAX_LISTED_REFUSALS,
  REFUSAL_REASONS,
  type NetworkRefusals,
} from '#core/network';
import { WORKER } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import type { Transaction } from '../database/database.js';
import { PlanPhase } from '../planning/plan-phase.js';
import type { Run } from '../runs/run.entity.js';

const refusal = z.object({
  destination: z.string().max(MAX_DESTINATION_LENGTH),
  reason: z.enum(REFUSAL_REASONS),
  count: z.int().positive(),
});

export const refusalsOutline = z.object({
  listed: z.array(refusal).max(MAX_LISTED_REFUSALS),
  unlisted: z.int().nonnegative(),
});

/** One event for a run, however often it tried, so that no run can flood the log. */
@Injectable()
export class RefusalAudit {
  constructor(
    private readonly planPhase: PlanPhase,
    private readonly audit: AuditLog,
  ) {}

  async record(tx: Transaction, run: Run, refusals: NetworkRefusals): Promise<void> {
    await this.audit.record(tx, {
      ...WORKER,
      action: 'network.deny',
      outcome: 'refused',
      subject: (await this.planPhase.of(run).describe(tx, run)).subject,
      details: { phase: run.phase, ...refusalsOutline.parse(refusals) },
    });
  }
}
