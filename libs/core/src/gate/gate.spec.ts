import { describe, expect, it } from 'vitest';
import { findBlockers } from './gate.js';

const basis = {
  headSha: 'a1',
  baseBranch: 'main',
  interruptionId: '0',
  inputsDigest: 'inputs',
  configDigest: 'config',
  stateVersion: 2,
  dependencyVersions: { net: 4 },
};
const state = { backend: 's3', locationDigest: 'here', throwAway: false, lineage: 'first' };
const passing = {
  now: 1000,
  request: { actorCanWrite: true, commentId: 11, alreadyQueued: false, othersNotReady: [] },
  pull: {
    open: true,
    baseBranch: 'main',
    baseMayBeApplied: true,
    problem: null,
    mergeObstacles: [],
  },
  plan: {
    status: 'ready',
    voidedBy: null,
    preview: false,
    basis,
    commentId: 10,
    expiresAt: 1001,
    state,
    apply: null,
    counts: { destroy: 0 },
    hazards: {},
  },
  current: basis,
  requiredApprovals: 1,
  approvals: { approvers: ['bob'], accepted: [], discounted: [] },
  severities: {},
  policies: [],
  lock: { held: true, holder: 1 },
  pendingDependencies: [],
  freeze: null,
  unresolved: null,
  stateHistory: { lastApplied: { locationDigest: 'here', lineage: 'first' }, usedByAnother: false },
};

const found = { count: 1, addresses: ['a.b'] };
const failed = { set: 'cost', outcome: 'failed', output: '', approvers: [], required: 1 };

/** Each group of facts in `changes` is laid over the passing one. */
function blockersWith(changes) {
  const facts = { ...passing };
  for (const [group, value] of Object.entries(changes)) {
    const merges = value?.constructor === Object && passing[group] !== null;
    facts[group] = merges ? { ...passing[group], ...value } : value;
  }
  return findBlockers(facts).map(({ kind }) => kind);
}

describe('the gate', () => {
  it('lets an approved, current, locked plan through', () => {
    expect(blockersWith({})).toEqual([]);
  });

  it.each([
    ['actor-not-allowed', { request: { actorCanWrite: false } }],
    ['apply-queued', { request: { alreadyQueued: true } }],
    ['others-not-ready', { request: { othersNotReady: ['net'] } }],
    ['plan-after-command', { request: { commentId: 9 } }],
    ['branch-not-allowed', { pull: { baseMayBeApplied: false } }],
    ['not-mergeable', { pull: { mergeObstacles: ['it is a draft'] } }],
    ['pull-closed', { pull: { open: false }, current: null }],
    ['pull-problem', { pull: { problem: { kind: 'conflict', files: ['a'] } }, current: null }],
    ['unreadable', { current: null }],
    ['unreadable', { plan: { state: null } }],
    ['not-approved', { approvals: { approvers: [] } }],
    ['not-approved', { requiredApprovals: 2 }],
    ['hazard-not-accepted', { plan: { hazards: { 'data-loss': found } } }],
    ['hazard-blocked', { plan: { hazards: { destroy: found } }, severities: { destroy: 'block' } }],
    ['not-reviewed', { plan: { hazards: null, counts: { destroy: 1 } } }],
    ['policy-failed', { policies: [failed] }],
    ['policy-error', { policies: [{ ...failed, outcome: 'error', approvers: ['bob'] }] }],
    ['policies-not-checked', { policies: null }],
    ['stale-head', { current: { headSha: 'b2', inputsDigest: 'pushed' } }],
    ['stale-target', { current: { baseBranch: 'release' } }],
    ['stale-target', { current: { interruptionId: '7' } }],
    ['stale-base', { current: { inputsDigest: 'moved' } }],
    ['stale-config', { current: { configDigest: 'other' } }],
    ['stale-state', { current: { stateVersion: 3 } }],
    ['stale-dependency', { current: { dependencyVersions: { net: 5 } } }],
    ['stale-dependency', { current: { dependencyVersions: { net: 4, added: 0 } } }],
    ['dependency-pending', { pendingDependencies: ['net'] }],
    ['plan-expired', { now: 1001 }],
    ['plan-expired', { plan: { voidedBy: 'expired' } }],
    ['no-plan', { plan: null }],
    ['planning', { plan: { status: 'planning' } }],
    ['planning', { plan: { commentId: null } }],
    ['plan-failed', { plan: { status: 'failed' } }],
    ['plan-failed', { plan: { status: 'cancelled' } }],
    ['no-changes', { plan: { status: 'no-changes' } }],
    ['plan-void', { plan: { voidedBy: 'unlocked' } }],
    ['plan-spent', { plan: { status: 'spent' } }],
    ['frozen', { freeze: { by: 'carol', reason: 'Holiday' } }],
    ['preview', { plan: { preview: true } }],
    ['lock-not-held', { lock: { held: false } }],
    ['unresolved', { unresolved: { cause: 'outcome-unknown', pullNumber: 3 } }],
    ['state-throw-away', { plan: { state: { ...state, throwAway: true } } }],
    ['state-moved', { plan: { state: { ...state, locationDigest: 'there' } } }],
    ['state-moved', { plan: { state: { ...state, lineage: null } } }],
    ['state-moved', { stateHistory: { lastApplied: null, usedByAnother: true } }],
  ])('blocks with %s alone, given %j', (kind, changes) => {
    expect(blockersWith(changes)).toEqual([kind]);
  });

  it('names every blocker at once', () => {
    const blockers = blockersWith({
      current: { headSha: 'b2' },
      approvals: { approvers: [] },
      lock: { held: false },
      now: 5000,
    });

    expect(blockers).toEqual(['stale-head', 'plan-expired', 'lock-not-held', 'not-approved']);
  });

  it('lets an approver accept a moved state, but never one that is thrown away', () => {
    const approvals = { accepted: ['state-moved'] };

    expect(
      blockersWith({ approvals, plan: { state: { ...state, locationDigest: 'there' } } }),
    ).toEqual([]);
    expect(blockersWith({ approvals, plan: { state: { ...state, throwAway: true } } })).toEqual([
      'state-throw-away',
    ]);
  });
});

describe('a recovery', () => {
  const pushOf = (runId) => ({ kind: 'state-push', source: { kind: 'rescued', runId } });
  const unlock = { kind: 'state-unlock', lockId: 'a' };
  const operations = {
    plan: null,
    workspace: { kind: 'create-workspace' },
    import: { kind: 'import' },
    rm: { kind: 'state-rm' },
    look: { kind: 'show-lock' },
    unlock,
    push: pushOf('run'),
    otherPush: pushOf('older'),
  };

  it.each([
    ['outcome-unknown', ['import', 'rm', 'look', 'unlock']],
    ['state-rescued', ['look', 'unlock', 'push']],
  ])('passes an apply that is unresolved as %s only if it cures that', (cause, cures) => {
    const unresolved = { cause, pullNumber: 3, runId: 'run' };
    const passed = Object.entries(operations).filter(
      ([, operation]) => blockersWith({ unresolved, plan: { operation } }).length === 0,
    );
    expect(passed.map(([name]) => name)).toEqual(cures);
  });

  it('never runs beside another apply to its state, whichever came first', () => {
    const live = (isOperation) => ({ liveApplies: [{ runId: 'other', isOperation }] });
    expect(blockersWith({ ...live(false), plan: { operation: unlock } })).toEqual(['state-in-use']);
    expect(blockersWith(live(true))).toEqual(['state-in-use']);
  });

  it("needs its approval, but not its turn in the pull's order", () => {
    const facts = { pendingDependencies: ['net'], approvals: { approvers: [] } };
    expect(blockersWith({ ...facts, plan: { operation: unlock } })).toEqual(['not-approved']);
  });
});
