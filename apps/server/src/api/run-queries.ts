import { Raw } from 'typeorm';
import type { Transaction } from '../database/database.js';
import { IsSet } from '../database/is-set.js';
import { Run } from '../runs/run.entity.js';

/** A condition on runs. */
export function ofProject(projectKey: string) {
  return {
    planId: Raw(
      (column) => `${column} IN (SELECT id FROM plans WHERE "projectKey" = :projectKey)`,
      { projectKey },
    ),
  };
}

export function findLatestApply(tx: Transaction, projectKey: string): Promise<Run | null> {
  return tx.findOne(Run, {
    where: { ...ofProject(projectKey), phase: 'apply', startedAt: IsSet() },
    order: { startedAt: 'DESC', id: 'ASC' },
  });
}
