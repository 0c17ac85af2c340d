import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { scratchDir } from './support/scratch-dir.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const config = join(root, '.dependency-cruiser.cjs');
const server = (path) => `apps/server/src/${path}`;

/** Each chain is files that import the next one; `=name` stands for a bare specifier. */
function violationsOf(chains: string[][]) {
  const dir = scratchDir();
  copyFileSync(join(root, 'package.json'), join(dir, 'package.json'));
  symlinkSync(join(root, 'node_modules'), join(dir, 'node_modules'));
  for (const chain of chains) {
    for (const [index, file] of chain.entries()) {
      if (file.startsWith('=')) continue;
      const next = chain[index + 1];
      const target = next?.startsWith('=')
        ? next.slice(1)
        : next && `./${relative(dirname(file), next)}.js`;
      mkdirSync(dirname(join(dir, file)), { recursive: true });
      writeFileSync(join(dir, `${file}.ts`), target ? `import '${target}';\n` : '', { flag: 'a' });
    }
  }
  const depcruise = join(root, 'node_modules/.bin/depcruise');
  const args = ['--config', config, '--output-type', 'json', 'apps', 'libs'];
  const { stdout } = spawnSync(depcruise, args, { cwd: dir, encoding: 'utf8' });
  return JSON.parse(stdout).summary.violations.map(({ rule, from }) => `${rule.name} ${from}`);
}

const BREACHES = {
  'no-cycles': ['libs/git/src/a', 'libs/git/src/b', 'libs/git/src/a'],
  'imports-resolve': ['libs/git/src/c', '=#core/nowhere'],
  'only-shipped-code': ['libs/git/src/d', 'test/support/rig'],
  'only-shipped-packages': ['libs/git/src/e', '=fast-check'],
  'console-knows-only-the-api': ['apps/web/src/a', 'libs/api/src/a'],
  'libs-import-no-apps': ['libs/git/src/f', 'apps/cli/src/main'],
  'apps-meet-only-in-cli': ['apps/worker/src/a', server('main')],
  'worker-reaches-no-database': ['apps/worker/src/b', 'libs/seal/src/a', '=typeorm'],
  'worker-reaches-no-forge': ['apps/worker/src/c', 'libs/config/src/a', '=#forge/forge'],
  'server-runs-no-repository-code': [server('a'), 'libs/review/src/a', 'libs/engine/src/a'],
  'only-queue-knows-nest': ['libs/seal/src/b', '=@nestjs/common'],
  'core-does-no-io': ['libs/core/src/a', '=node:fs'],
  'forges-stay-behind-their-interface': [server('b'), 'libs/forge/src/gitea/a'],
  'adapters-stay-apart': ['libs/forge/src/gitea/b', 'libs/forge/src/github/a'],
  'forge-clients-stay-in-their-adapter': [server('c'), '=@octokit/rest'],
  'server-ways-in-import-downward': [server('webhooks/a'), server('main')],
  'server-conversation-import-downward': [server('commands/a'), server('gateway/a')],
  'server-use-cases-import-downward': [server('planning/a'), server('reports/a')],
  'server-records-import-downward': [server('plans/a'), server('applying/a')],
  'server-ground-import-downward': [server('audit/a'), server('state/a')],
  'server-features-have-a-layer': [server('d'), server('unheard-of/a')],
};

it('catches a breach of every rule', () => {
  const violations = violationsOf([
    ...Object.values(BREACHES),
    ['libs/forge/src/forge'],
    [server('locks/a'), server('runs/a')],
    [server('runs/b'), server('locks/b')],
  ]);

  const expected = [
    ...Object.entries(BREACHES).map(([rule, [file]]) => `${rule} ${file}.ts`),
    `server-features-have-no-cycles ${server('locks')}`,
  ];
  expect(violations).toEqual(expect.arrayContaining(expected));
  const rules = createRequire(import.meta.url)(config).forbidden.map(({ name }) => name);
  expect(new Set(expected.map((line) => line.split(' ')[0]))).toEqual(new Set(rules));
});

it('allows what the design allows', () => {
  const downward = [
    'main',
    'webhooks/a',
    'commands/a',
    'planning/a',
    'plans/a',
    'runs/a',
    'audit/a',
  ];

  const violations = violationsOf([
    ['apps/cli/src/main', ...downward.map(server), '=typeorm'],
    ['apps/cli/src/main', 'apps/worker/src/a', 'libs/engine/src/a', 'libs/core/src/a'],
    [server('audit/a.spec'), server('webhooks/a')],
    [server('audit/entities/a'), server('audit/a'), server('audit/entities/b')],
    ['libs/queue/src/a', '=@nestjs/common'],
    ['libs/forge/src/create-forge', 'libs/forge/src/github/a', '=@octokit/rest'],
  ]);

  expect(violations).toEqual([]);
});
