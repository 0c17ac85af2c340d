import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { ALLOWED_PLAN_ARGS } from '#core/comment/plan-args';
import { ALL_FLAGS } from './flags/flag-table.js';
import { Problems } from './problems.js';
import { parseRepoFile } from './repo-file.js';
import { readRepoConfig } from './repos/repo-config.js';
import { resolveRepo } from './resolve.js';

const read = (name) => readFileSync(new URL(`../../../docs/${name}`, import.meta.url), 'utf8');
const examplesIn = (text) => Array.from(text.matchAll(/```yaml\n(.*?)```/gs), ([, yaml]) => yaml);
const page = read('configuration.md');

it('documents exactly the flags that exist, with their defaults', () => {
  const rows = Array.from(page.matchAll(/^\| `--([\w-]+)` +\|([^|]*)\|/gm), ([, name, cell]) => [
    name,
    cell.replace(/`|required/g, '').trim(),
  ]);
  const flags = ALL_FLAGS.map((flag) => [flag.name, flag.defaultText ?? '']);
  expect(Object.fromEntries(rows)).toEqual(Object.fromEntries(flags));
});

it('documents every argument that a plan accepts', () => {
  expect(ALLOWED_PLAN_ARGS.filter((arg) => !page.includes(`\`${arg}\``))).toEqual([]);
});

it('shows examples that are valid', () => {
  const [repos] = examplesIn(page);
  const [permitting, repoFile] = examplesIn(read('repo-config.md'));
  const problems = new Problems();
  expect(readRepoConfig(repos, 'repos.yaml', problems).repos).toHaveLength(2);
  const config = readRepoConfig(permitting, 'repos.yaml', problems);
  expect(() => problems.throwIfAny()).not.toThrow();
  const { permissions } = resolveRepo(config, 'github.com/acme/infra');
  expect(parseRepoFile(repoFile, 'atlantis.yaml', permissions).projects).toHaveLength(3);
});
