import { describe, expect, it } from 'vitest';
import { UserError } from '#core/errors';
import { parseRepoFile, projectsOnBranch } from './repo-file.js';

const parse = (text) => parseRepoFile(text, 'atlantis.yaml');
const withProjects = (...projects) =>
  `version: 3\nprojects:\n${projects.map((keys) => `  - { ${keys} }\n`).join('')}`;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

it('reads a Windows file with anchors and merge keys, and keeps numbers as written', () => {
  const text = `\uFEFFversion: 3
projects:
  - &base
    dir: /app/
    name: 2024-01-01
    terraform_distribution: opentofu
    autoplan: { enabled: no }
  - name: next
    <<: *base
    workspace: 1.10
    depends_on: [2024-01-01]
`.replaceAll('\n', '\r\n');
  expect(parse(text).projects).toMatchObject([
    { dir: 'app', workspace: 'default', name: '2024-01-01', whenModified: null },
    {
      dir: 'app',
      workspace: '1.10',
      name: 'next',
      engine: 'opentofu',
      autoplan: false,
      dependsOn: ['2024-01-01'],
    },
  ]);
});

it('gives every problem with its line and remedy', () => {
  const text = withProjects(
    'dir: a, workspce: b',
    'dir: b, terraform_version: ~> 1.9',
    'dir: c, execution_order_group: first',
  );
  expect(() => parse(text)).toThrow(
    new UserError(
      [
        'atlantis.yaml:3: `projects[0].workspce` is not a known key. Did you mean `workspace`?',
        'atlantis.yaml:4: `projects[1].terraform_version` must be one version, such as `1.9.8`. A constraint belongs in `required_version`.',
        'atlantis.yaml:5: `projects[2].execution_order_group` must be a whole number.',
      ].join('\n'),
    ),
  );
});

it.each([
  ['', '`version` is missing'],
  ['version: 4', 'must be one of `2`, `3`'],
  ['version: 3\nversion: 3', 'atlantis.yaml:2: `version` appears twice'],
  ['version: 3\nprojects:\n\t- dir: a', 'atlantis.yaml:3: This is not valid YAML'],
  ['version: 3\nautomerge: maybe', '`automerge` must be `true` or `false`'],
  ['version: 3\n__proto__: {}', '`__proto__` is not a known key'],
  ['version: 3\n"`@all\\n": 1', "`'@all\uFFFD` is not a known key"],
  ['version: 3\nautodiscover: { ignore_paths: [/a] }', 'without a leading `/`'],
  [withProjects('dir: ../a'), 'must not contain `..`'],
  [withProjects('dir: "a\\nb"'), 'control characters'],
  [withProjects('dir: envs/*, name: a'), 'cannot go with a `dir` that is a glob'],
  [withProjects('dir: a, workspace: $(id)'), 'must not contain'],
  [withProjects('dir: a, name: "a b"'), 'may contain only'],
  [withProjects('dir: a, apply_requirements: [aproved]'), 'Did you mean `approved`?'],
  [withProjects('dir: a, autoplan: { when_modified: [*.tf] }'), 'Put quotes around'],
  [withProjects('dir: a', 'dir: ./a'), 'Give each a `name`'],
  [withProjects('dir: a, name: x', 'dir: b, name: x'), 'also named `x`'],
  [
    withProjects('dir: a, name: a, depends_on: [b]', 'dir: b, name: b, depends_on: [a]'),
    'cycle, `a → b → a`',
  ],
])('refuses %j', (text, expected) => {
  expect(() => parse(text)).toThrow(expected);
});

it('warns of keys that change nothing', () => {
  expect(parse('version: 3\nparallel_apply: true').warnings).toEqual([
    expect.stringContaining('atlantis.yaml:2: `parallel_apply` has no effect'),
  ]);
});

it('lets projects share a name only if their branches differ', () => {
  const file = parse(
    withProjects(
      'dir: a, name: x, branch: /^main/',
      'dir: b, name: x, branch: /dev$/',
      'dir: c, depends_on: [x]',
    ),
  );
  expect(projectsOnBranch(file, 'dev')).toMatchObject([{ dir: 'b' }, { dependsOn: ['x'] }]);
  expect(projectsOnBranch(file, 'other')).toMatchObject([{ dir: 'c', dependsOn: [] }]);
  expect(() => projectsOnBranch(file, 'main-dev')).toThrow('also named `x`');
});

describe('a file made to exhaust the server', () => {
  const mergeBomb = times(12, (n) => `a${n + 1}: &a${n + 1} { <<: [${times(9, () => `*a${n}`)}] }`);

  it.each([
    ['size', `# ${'a'.repeat(600_000)}`, 'larger than 512 KiB'],
    ['nesting', '['.repeat(100_000), 'not valid YAML'],
    ['merges', `a0: &a0 {}\n${mergeBomb.join('\n')}\n<<: *a12`, 'aliases expand to too much'],
    ['a merge loop', '&a { <<: *a }', 'does not name another map'],
    ['keys', times(30_000, (n) => `k${n}: 1`).join('\n'), 'There are more like these'],
    [
      'regular expressions',
      withProjects(...times(500, (n) => `dir: d${n}, branch: "/${n}${'a{999}'.repeat(20)}/"`)),
      'regular expressions too large',
    ],
  ])('is refused for %s', (_, text, expected) => {
    expect(() => parse(text)).toThrow(expected);
  });

  it('cannot make a branch pattern backtrack', () => {
    const file = parse(withProjects('dir: a, branch: "/^(a+)+$/"'));
    expect(projectsOnBranch(file, `${'a'.repeat(200)}!`)).toEqual([]);
  });

  it('can still have a long chain of dependencies', () => {
    const chain = times(5000, (n) => `dir: d${n}, name: p${n}, depends_on: [p${n + 1}]`);
    expect(parse(withProjects(...chain, 'dir: z, name: p5000')).projects).toHaveLength(5001);
  });
});
