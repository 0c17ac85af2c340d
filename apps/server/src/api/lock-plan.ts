import type { Transaction } from '../database/database.js';
import type { ProjectLock } from '../locks/lock.entities.js';
import { Plan } from '../plans/plan.entity.js';

/** The holder's latest, which names the project. A lock is only ever taken for a plan. */
export function planOfLock(tx: Transaction, { key, proposalId }: ProjectLock): Promise<Plan> {
  return tx.findOneOrFail(Plan, {
    where: { projectKey: key, proposalId },
    order: { createdAt: 'DESC', id: 'ASC' },
  });
}
