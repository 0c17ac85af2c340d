import { expect, it } from 'vitest';
import { findStateWriteBlockers } from './state-write.js';

const moveIn = (file = {}, expectedVersion = 3) => ({
  write: { kind: 'move-in', file: { serial: 8, lineage: 'one', ...file } },
  expectedVersion,
});
const restore = (more = {}) => ({
  write: { kind: 'restore', version: 1, lineage: 'one', encrypted: false, ...more },
  expectedVersion: 3,
});
const kinds = (facts) =>
  findStateWriteBlockers({
    actor: { isAdmin: true, canWrite: true },
    request: moveIn(),
    current: { version: 3, serial: 7, lineage: 'one' },
    appliedLineage: 'one',
    isManaged: true,
    openApply: null,
    lock: null,
    freeze: null,
    ...facts,
  }).map(({ kind }) => kind);

it.each([
  ['a newer file', {}],
  ['an earlier version', { request: restore() }],
  ['a first file', { current: null, appliedLineage: null, request: moveIn({ lineage: 'x' }, 0) }],
  ['the state of the former backend', { current: null, request: moveIn({}, 0) }],
])('lets %s be written', (_, facts) => {
  expect(kinds(facts)).toEqual([]);
});

it.each([
  ['lower-serial', { request: moveIn({ serial: 6 }) }],
  ['same-serial', { request: moveIn({ serial: 7 }) }],
  ['other-lineage', { request: moveIn({ lineage: 'two' }) }],
  ['other-lineage', { request: moveIn({ lineage: 'two' }, 0), current: null }],
  ['other-lineage', { request: restore({ lineage: 'two' }) }],
  ['already-current', { request: restore({ version: 3 }) }],
  ['encrypted', { request: restore({ encrypted: true }) }],
])('refuses for %s', (kind, facts) => {
  expect(kinds(facts)).toEqual([kind]);
});

it('lists every blocker', () => {
  const blocked = kinds({
    actor: { isAdmin: false, canWrite: false },
    isManaged: false,
    openApply: { pullNumber: 1, unresolved: false },
    lock: { runId: 'run' },
    freeze: { by: 'admin', reason: 'release' },
    request: moveIn({ serial: 1 }, 2),
  });

  expect(blocked.join(' ')).toBe(
    'not-admin not-a-writer not-managed apply-open state-locked frozen version-changed lower-serial',
  );
});
