import type { Output } from '#api/endpoints';
import type { Blocker } from '#core/gate/blocker';

type Check = Output<'getPlanGate'>['checks'][number];

const TITLES: Record<Check['id'], string> = {
  ready: 'Plan is finished',
  approved: 'Approved',
  hazards: 'No hazard is blocked or left to accept',
  policies: 'No policy objects',
  current: 'Up to date',
  locked: 'Holds the lock',
  state: 'State is safe',
  resolved: 'No unresolved apply',
  allowed: 'Applying is allowed',
};

const ORDER = [
  'ready',
  'approved',
  'hazards',
  'policies',
  'current',
  'locked',
  'state',
  'resolved',
  'allowed',
] as const;

const FOR_A_USABLE_PLAN = [
  'approved',
  'hazards',
  'policies',
  'current',
  'locked',
  'state',
] as const;

/** `unusable`: the gate stops there, and does not look at what only matters to a usable plan. */
const PLACES: Record<Blocker['kind'], Check['id'] | 'unusable'> = {
  'no-plan': 'unusable',
  planning: 'unusable',
  'plan-failed': 'unusable',
  'no-changes': 'unusable',
  'plan-void': 'unusable',
  'plan-spent': 'unusable',
  'plan-after-command': 'ready',
  'apply-queued': 'ready',
  'others-not-ready': 'ready',
  'dependency-pending': 'ready',
  'dependant-pending': 'ready',
  'earlier-group': 'ready',
  'mock-outputs': 'ready',
  'directory-deleted': 'ready',
  'pull-closed': 'ready',
  'pull-problem': 'ready',
  unreadable: 'ready',
  'not-approved': 'approved',
  'hazard-not-accepted': 'hazards',
  'hazard-blocked': 'hazards',
  'policy-failed': 'policies',
  'policy-error': 'policies',
  'policies-not-checked': 'policies',
  'not-reviewed': 'hazards',
  'stale-head': 'current',
  'stale-target': 'current',
  'stale-base': 'current',
  'stale-config': 'current',
  'stale-state': 'current',
  'stale-dependency': 'current',
  'stale-world': 'current',
  'world-unchecked': 'current',
  'plan-expired': 'current',
  preview: 'locked',
  'lock-not-held': 'locked',
  'state-in-use': 'locked',
  'state-throw-away': 'state',
  'state-moved': 'state',
  unresolved: 'resolved',
  'actor-not-allowed': 'allowed',
  'branch-not-allowed': 'allowed',
  'not-mergeable': 'allowed',
  frozen: 'allowed',
  'applies-after-merge': 'allowed',
};

export function checklist(
  blockers: Blocker[],
  describe: (blocker: Blocker) => string,
  hasPolicies: boolean,
): Check[] {
  const unchecked = new Set<Check['id']>();
  for (const { kind } of blockers) {
    if (kind === 'unreadable') for (const id of ORDER) unchecked.add(id);
    if (PLACES[kind] === 'unusable') for (const id of FOR_A_USABLE_PLAN) unchecked.add(id);
    if (kind === 'pull-closed' || kind === 'pull-problem') unchecked.add('current');
  }
  const showsPolicies = hasPolicies || blockers.some(({ kind }) => PLACES[kind] === 'policies');
  return ORDER.filter((id) => id !== 'policies' || showsPolicies).map((id) => {
    const own = blockers.filter(
      ({ kind }) => PLACES[kind] === id || (id === 'ready' && PLACES[kind] === 'unusable'),
    );
    const otherwise = unchecked.has(id) ? 'not-checked' : 'passed';
    return {
      id,
      title: TITLES[id],
      status: own.length > 0 ? 'blocked' : otherwise,
      blockers: own.map((blocker) => ({ kind: blocker.kind, message: describe(blocker) })),
    };
  });
}
