import { expect, it } from 'vitest';
import { findHeadMismatch } from '../commands/named-head.js';
import { parseApiRequest } from './api-request.js';
import { locksNamed } from './lock-names.js';

const BODY = { REPOSITORY: 'acme/infra', ref: 'b', Type: 'Github', pr: 2 };

it("reads keys in any case, and Go's empty values", () => {
  const paths = [{ directory: './a/', workspace: '' }, { Directory: 'a' }, { Project_Name: 'db' }];
  expect(parseApiRequest({ ...BODY, base_branch: '', Projects: null, paths })).toEqual({
    repo: 'acme/infra',
    type: 'Github',
    number: 2,
    ref: 'b',
    baseBranch: null,
    selectors: [{ dir: 'a', workspace: 'default' }, { name: 'db' }],
  });
});

it('takes a project in a subgroup', () => {
  const body = { ...BODY, REPOSITORY: 'acme/platform/.infra', projects: ['a'] };
  expect(parseApiRequest(body).repo).toBe('acme/platform/.infra');
});

it.each([
  [{ ...BODY, REPOSITORY: 'acme/../other/infra', projects: ['a'] }, 'must be owner/name'],
  [{ ...BODY, REPOSITORY: 'infra', projects: ['a'] }, 'must be owner/name'],
  [BODY, 'Name from 1 to 100 projects'],
  [[], 'The body'],
  [{ ...BODY, ref: '', projects: ['a'] }, 'Ref: must be given'],
  [{ ...BODY, pr: '2', projects: ['a'] }, 'PR: '],
  [{ ...BODY, paths: [{ dir: 'prod' }] }, '"dir"'],
  [{ ...BODY, paths: [{ workspace: '../x' }] }, 'Paths.0.Workspace: must not'],
])('refuses %j', (body, message) => {
  expect(() => parseApiRequest(body)).toThrow(message);
});

it('takes only a commit as the head of a pull that anyone may push to', () => {
  const pull: any = { number: 1, headSha: 'abc', headBranch: 'b', baseBranch: 'main' };
  const mismatch = (origin, ref) =>
    findHeadMismatch({ ...pull, origin }, { ref, baseBranch: null });

  expect([mismatch('branch', 'refs/heads/b'), mismatch('fork', 'abc')]).toEqual([null, null]);
  expect(mismatch('fork', 'b')).toContain('must be the full id');
  expect(mismatch('ref', 'refs/pull/1/head')).toContain('must be the full id');
});

it("finds a lock by Atlantis's key, with or without the project's name", () => {
  const locks = ['one', 'two'].map((name) => ({
    repoId: 'host/acme/infra',
    plan: { dir: 'a/b', workspace: 'default', name },
  }));
  expect(locksNamed(locks, 'acme/infra/a/b/default/two')).toEqual([locks[1]]);
  expect(locksNamed(locks, 'acme/infra/a/b/default')).toEqual(locks);
  expect(locksNamed(locks, 'acme/infra/a/default')).toEqual([]);
});
