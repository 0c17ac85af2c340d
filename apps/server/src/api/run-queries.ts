import { Raw } from 'typeorm';

/** A condition on runs. */
export function ofProject(projectKey: string) {
  return {
    planId: Raw(
      (column) => `${column} IN (SELECT id FROM plans WHERE "projectKey" = :projectKey)`,
      { projectKey },
    ),
  };
}
