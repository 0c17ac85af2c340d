import { expect, it } from 'vitest';
import { followRenames, ownStateKey } from './rename-rules.js';

const at = (dir) => ({ repoId: 'repo', dir, workspace: 'default' });
const [OLD, NEW] = [ownStateKey(at('old')), ownStateKey(at('new'))];
const rename = (state, more = {}, pull = {}) => ({
  id: 'rename',
  proposalId: 'repo#1',
  headSha: 'head',
  baseBranch: 'main',
  intoDefaultBranch: true,
  fromDir: 'old',
  toDir: 'new',
  stateKey: OLD,
  acceptedIn: null,
  ...more,
  pull: { state, headSha: 'head', baseBranch: 'main', ...pull },
});
const accepted = { acceptedIn: 'repo#1' };
const seen = (dir, renames, proposalId = 'repo#2', baseBranch = 'main') =>
  followRenames(at(dir), renames, { proposalId, baseBranch });

it('proposes the old state to the renaming pull alone', () => {
  expect(seen('new', [rename('open')], 'repo#1').proposed).toMatchObject({ key: OLD });
  expect(seen('new', [rename('open')])).toEqual({ key: NEW, proposed: null });
});

it('gives both names one state until an accepted rename is merged', () => {
  const keys = (state) => ['old', 'new'].map((dir) => seen(dir, [rename(state, accepted)]).key);

  expect(keys('open')).toEqual([OLD, OLD]);
  expect(keys('closed')).toEqual([OLD, NEW]);
  expect(keys('merged')[1]).toBe(OLD);
  expect([OLD, NEW]).not.toContain(keys('merged')[0]);
});

it('leaves a rename that was merged unapplied for later pulls into that branch', () => {
  expect(seen('new', [rename('merged')]).proposed?.rename?.from).toBe('old');
  expect(seen('new', [rename('merged')], 'repo#2', 'other').proposed).toBeNull();
});

it.each([
  ['nobody accepted it', rename('merged')],
  ['a later pull accepted it', rename('merged', { acceptedIn: 'repo#2' })],
  ['it went into another branch', rename('merged', { ...accepted, intoDefaultBranch: false })],
  ['another head was merged', rename('merged', accepted, { headSha: 'later' })],
])('keeps the old name if %s', (_, one) => {
  expect(seen('old', [one]).key).toBe(OLD);
});

it('follows a directory back to its first name', () => {
  const back = rename('merged', { ...accepted, id: 'back', fromDir: 'new', toDir: 'old' });
  const renames = [rename('merged', accepted), back];

  expect(seen('old', renames).key).toBe(OLD);
  expect(seen('new', renames).key).not.toBe(OLD);
});
