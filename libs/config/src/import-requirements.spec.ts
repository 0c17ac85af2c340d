import { expect, it } from 'vitest';
import { Problems } from './problems.js';
import { readRepoConfig } from './repos/repo-config.js';
import { resolveProject } from './resolve.js';

it.each([
  [{}, 'import', 1, false],
  [{ import_requirements: [] }, 'import', 1, false],
  [{ apply_requirements: [], import_requirements: [] }, 'import', 0, false],
  [{ import_requirements: ['mergeable'] }, 'state-rm', 1, false],
  [
    { import_requirements: [], rules: [{ dir: '**', approvals: { count: 2 } }] },
    'import',
    2,
    false,
  ],
  [{ apply_requirements: ['mergeable'] }, 'import', 1, true],
  [{ apply_requirements: [], import_requirements: ['approved', 'mergeable'] }, 'import', 1, true],
])('with %j, %s needs %i approvals (mergeable: %s)', (entry, kind, count, requireMergeable) => {
  const text = JSON.stringify({ repos: [{ id: '/.*/', ...entry }] });
  const config = readRepoConfig(text, 'repos.yaml', new Problems());
  const project: any = { dir: 'app', workspace: 'default', operation: { kind } };
  expect(resolveProject(config, 'a/b/c', project)).toMatchObject({
    approvals: { count },
    requireMergeable,
  });
});
