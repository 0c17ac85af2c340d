import type { Grant, Needs } from '../inspector.js';

export const EVENTS = ['issue_comment', 'pull_request', 'pull_request_review', 'push'];
export const QUEUE_EVENT = 'merge_group';

export interface Permission {
  key: string;
  access: 'read' | 'write';
  purpose: string;
  isOptional?: boolean;
}

const FOR_QUEUES: Permission = { key: 'merge_queues', access: 'read', purpose: 'the merge queue' };

const when = (isNeeded: boolean, ...permissions: Permission[]) => (isNeeded ? permissions : []);

/** What an App or a fine-grained token needs. */
export function permissionsFor(needs: Needs, isApp: boolean): Permission[] {
  return [
    { key: 'metadata', access: 'read', purpose: 'who can write' },
    { key: 'contents', access: 'read', purpose: 'git' },
    { key: 'pull_requests', access: 'write', purpose: 'comments' },
    { key: 'statuses', access: 'write', purpose: 'statuses' },
    ...when(isApp, { key: 'issues', access: 'read', purpose: 'the webhook of a comment' }),
    ...when(needs.automerge, { key: 'contents', access: 'write', purpose: 'automerge' }),
    ...when(needs.reactions, { key: 'issues', access: 'write', purpose: 'reactions' }),
    ...when(needs.issues, { key: 'issues', access: 'write', purpose: 'drift issues' }),
    ...when(needs.teams, { key: 'members', access: 'read', purpose: 'teams' }),
    ...when(
      needs.mergeable,
      { key: 'checks', access: 'read', purpose: '`mergeable`' },
      { key: 'actions', access: 'read', purpose: '`mergeable`' },
      {
        key: 'administration',
        access: 'read',
        purpose: 'all of a branch protection rule',
        isOptional: true,
      },
    ),
  ];
}

export function toGrant({ key, access, ...rest }: Permission, held: boolean | null): Grant {
  return { name: `${key}: ${access}`, ...rest, held };
}

export function appGrants(needs: Needs, given: Record<string, string>, hasQueue = false): Grant[] {
  return [...permissionsFor(needs, true), ...when(hasQueue, FOR_QUEUES)].map((wanted) =>
    toGrant(wanted, [wanted.access, 'write', 'admin'].includes(given[wanted.key] ?? 'none')),
  );
}

export function classicGrants(needs: Needs, scopes: string[]): Grant[] {
  const readsOrg = ['read:org', 'write:org', 'admin:org'].some((one) => scopes.includes(one));
  return [
    { name: 'repo', purpose: 'git, comments and statuses', held: scopes.includes('repo') },
    ...(needs.teams ? [{ name: 'read:org', purpose: 'teams', held: readsOrg }] : []),
  ];
}
