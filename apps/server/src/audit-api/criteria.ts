import type { Input } from '#api/endpoints';
import type { AuditIndexRow } from '../audit/audit-index.entity.js';
import { actorKey, indexKey } from '../audit/index-row.js';

type Exact = 'actor' | 'family' | 'action' | 'repo' | 'pull' | 'plan' | 'run';

/** What the index is asked; an event must meet all of it. Times are inclusive. */
export type Criteria = { [Column in Exact]?: NonNullable<AuditIndexRow[Column]> } & {
  dirOrProject?: string;
  since?: number;
  until?: number;
};

export type Filter = Omit<Input<'exportAudit'>, 'format'>;

/** An empty field, as a form sends it, is no filter. */
export function criteriaOf({ actor, repo, project, action, since, until }: Filter): Criteria {
  return {
    ...(actor && { actor: actorKey(actor) }),
    ...(repo && { repo: indexKey(repo) }),
    ...(project && { dirOrProject: indexKey(project) }),
    ...(action && { [action.includes('.') ? 'action' : 'family']: indexKey(action) }),
    ...(since && { since: Date.parse(since) }),
    ...(until && { until: Date.parse(until) }),
  };
}
