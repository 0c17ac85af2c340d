import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { ALLOWED_PLAN_ARGS } from '#core/comment/plan-args';
import { ALL_FLAGS } from './flags/flag-table.js';
import { Problems } from './problems.js';
import { parseRepoFile } from './repo-file.js';
import { readRepoConfig } from './repos/repo-config.js';

const page = readFileSync(new URL('../../../docs/configuration.md', import.meta.url), 'utf8');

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
  const [repos, repoFile] = Array.from(page.matchAll(/```yaml\n(.*?)```/gs), ([, text]) => text);
  const problems = new Problems();
  expect(readRepoConfig(repos, 'repos.yaml', problems).repos).toHaveLength(2);
  expect(() => problems.throwIfAny()).not.toThrow();
  expect(parseRepoFile(repoFile, 'atlantis.yaml').projects).toHaveLength(2);
});
