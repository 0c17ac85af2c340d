import { describe, expect, it } from 'vitest';
import { DEFAULT_POLICY_STEPS } from '#core/workflow';
import { OVERRIDABLE_KEYS } from './overridable.js';
import { overridesOf } from './overrides.js';
import { Problems } from './problems.js';
import { parseRepoFile } from './repo-file.js';
import { DEFAULT_REPO_FLAGS } from './repos/repo-keys.js';
import { readRepoConfig } from './repos/repo-config.js';
import { resolvePossiblePolicies, resolveProject, resolveRepo } from './resolve.js';

const REPO = 'host/acme/infra';
const ALL = `allowed_overrides: [${OVERRIDABLE_KEYS.join()}], allow_custom_workflows: true`;
const OWN = `workflows:
  own: { plan: { steps: [{ run: mine }] }, policy_check: { steps: [] } }`;

function server(keys) {
  const problems = new Problems();
  const text = `repos: [{ id: /.*/, ${keys} }]
policies: { policy_sets: [{ name: a, path: /a }] }
workflows: { fast: { plan: { steps: [plan] } }, slow: {} }`;
  const config = readRepoConfig(text, 'repos.yaml', problems);
  problems.throwIfAny();
  return config;
}

const parse = (keys, text) =>
  parseRepoFile(text, 'atlantis.yaml', resolveRepo(server(keys), REPO).permissions);

/** `base` is null where the base branch does not have the project. */
function settings(keys, base, head, flags = {}, operation: any = null) {
  const choicesOf = (own) =>
    parse(`${ALL}, ${keys}`, `version: 3\nprojects: [{ dir: a, ${own} }]\n${OWN}`).projects[0]
      .choices;
  const found = { head: choicesOf(head), base: base === null ? [] : [choicesOf(base)] };
  const stored = JSON.stringify(overridesOf({ ...found, automerge: null }));
  const config = { ...server(`${ALL}, ${keys}`), flags: { ...DEFAULT_REPO_FLAGS, ...flags } };
  const project = { dir: 'a', workspace: 'default', overrides: JSON.parse(stored), operation };
  return resolveProject(config, REPO, project);
}

describe('what a repository may set', () => {
  it.each([
    ['projects:\n- dir: a\n- dir: b\n  apply_requirements: []', ':5: `projects[1].apply_req'],
    ['projects:\n- { dir: a, branch: /never/, workflow: fast }', ':3: `projects[0].workflow` may'],
    ['projects:\n- dir: a\n  <<: { repo_locking: no }', ':4: `projects[0].repo_locking` may not'],
    ['repo_locks: { mode: disabled }', ':2: `repo_locks` may not be set'],
    [OWN, ':2: `workflows` may not be defined'],
  ])('refuses %j without leave', (text, expected) => {
    expect(() => parse('', `version: 3\n${text}`)).toThrow(`atlantis.yaml${expected}`);
  });

  it('leaves out a forbidden `policy_check`, and says so', () => {
    const file = parse('', 'version: 3\nprojects: [{ dir: a, policy_check: false }]');
    expect(file.projects[0].choices).toEqual({});
    expect(file.warnings).toEqual([expect.stringContaining('policy_check` has no effect')]);
  });

  it.each([
    ['slow', "not in the server's `allowed_workflows`. Choose one of `fast`."],
    ['default', "not in the server's `allowed_workflows`"],
    ['fats', 'does not exist. Did you mean `fast`?'],
  ])('refuses the workflow %s', (name, expected) => {
    const keys = 'allowed_overrides: [workflow], allowed_workflows: [fast]';
    const text = `version: 3\nprojects: [{ dir: a, workflow: ${name} }]`;
    expect(() => parse(keys, text)).toThrow(expected);
  });

  it.each([
    ['allowed_workflows: [fats]', 'Did you mean `fast`?'],
    ['repo_config_file: ../atlantis.yaml', 'without `..`'],
    ['repo_locks: { mode: never }', 'must be one of'],
  ])('refuses %s on the server', (keys, expected) => {
    expect(() => server(keys)).toThrow(expected);
  });

  it('takes defaults from the top of the file', () => {
    const text = `version: 3
silence_pr_comments: [apply]
projects: [{ dir: a }, { dir: b, silence_pr_comments: [] }]`;
    expect(parse(ALL, text).projects.map(({ choices }) => choices)).toEqual([
      { silenceComments: ['apply'] },
      { silenceComments: [] },
    ]);
  });

  it.each([
    [2, `echo 'a b' "c d"`],
    [3, `echo "'a b'"   \\"c d\\" # why`],
  ])('reads a command as version %d does', (version, command) => {
    const text = `version: ${version}
projects: [{ dir: a, workflow: w }]
workflows:
  w:
    apply:
      steps:
        - run: |-
            echo "'a b'"   \\"c d\\" # why`;
    expect(parse(ALL, text).projects[0].choices.workflow?.stages?.apply).toMatchObject([
      { command },
    ]);
  });

  it('has limits on projects and on the size of a workflow', () => {
    const projects = Array.from({ length: 10_001 }, () => '*p');
    const many = `version: 3\nprojects: [&p { dir: a }, ${projects.join()}]`;
    expect(() => parse(ALL, many)).toThrow(/^[^\n]*more than the 10000 allowed[^\n]*$/);
    const long = `version: 3\n${OWN.replace('mine', 'a'.repeat(70_000))}`;
    expect(() => parse(ALL, long)).toThrow('`workflows.own` is larger than 64 KiB');
  });
});

describe('a pull and its base', () => {
  const strict = 'apply_requirements: [mergeable], plan_requirements: [approved]';
  const none = 'apply_requirements: [], plan_requirements: []';

  it.each([
    ['the pull drops them', '', strict, none],
    ['the pull leaves them out', '', strict, ''],
    ['the pull adds them', '', none, strict],
    ["a new project drops the server's", strict, null, none],
  ])('keep the requirements when %s', (_, keys, base, head) => {
    expect(settings(keys, base, head)).toMatchObject({
      requireMergeable: true,
      planRequirements: ['approved'],
    });
  });

  it("can together drop the server's requirements, but not the approval", () => {
    expect(settings(strict, none, none)).toMatchObject({
      requireMergeable: false,
      planRequirements: [],
      approvals: { count: 1 },
    });
  });

  it.each([
    ['apply_requirements: [approved]', '', 1],
    ['', 'apply_requirements: [approved]', 1],
    ['apply_requirements: [mergeable]', '', 0],
  ])('can ask for an approval that the server does not: %j, %j', (base, head, count) => {
    expect(settings('apply_requirements: []', base, head).approvals.count).toBe(count);
  });

  it.each([
    ['', '', 'repo_locks: { mode: disabled }', 'on_plan'],
    ['', 'repo_locks: { mode: on_apply }', 'repo_locking: false', 'on_apply'],
    ['', 'repo_locking: false', 'repo_locks: { mode: disabled }', 'disabled'],
    ['repo_locking: false, repo_locks: { mode: on_apply }', '', '', 'disabled'],
    ['repo_locking: false', '', 'repo_locking: true', 'on_plan'],
  ])('lock in the stricter way: %j, %j, %j', (keys, base, head, lockMode) => {
    expect(settings(keys, base, head).lockMode).toBe(lockMode);
    expect(settings(keys, base, head, { disableLocking: true }).lockMode).toBe('disabled');
  });

  it("keep the base's rules for an import, whatever list the pull gives it", () => {
    const importing = (base, head) => settings('', base, head, {}, { kind: 'import' });
    expect(importing(strict, 'import_requirements: [undiverged]').requireMergeable).toBe(true);
    const relaxed = `${strict}, import_requirements: []`;
    expect(importing(relaxed, relaxed)).toMatchObject({
      requireMergeable: false,
      approvals: { count: 1 },
    });
  });

  it('silence only what both silence', () => {
    const [base, head] = ['silence_pr_comments: [apply]', 'silence_pr_comments: [plan, apply]'];
    expect(settings('', base, head).silenceComments).toEqual(['apply']);
  });

  it("check policies in the base's way, while the pull's workflow plans", () => {
    const head = 'workflow: own, policy_check: false, custom_policy_check: true';
    expect(settings('', '', head)).toMatchObject({
      workflow: { plan: [{ command: 'mine' }] },
      policies: { custom: false, steps: DEFAULT_POLICY_STEPS },
    });
    expect(settings('', head, head).policies).toBeNull();
    expect(settings('policy_check: false', '', 'policy_check: true').policies).not.toBeNull();
  });

  it('can have policies approved that only the repository turns on', () => {
    expect(resolvePossiblePolicies(server(`${ALL}, policy_check: false`), REPO)).not.toBeNull();
    expect(resolvePossiblePolicies(server('policy_check: false'), REPO)).toBeNull();
  });

  it("run the server's workflow that the pull names", () => {
    expect(settings('', 'workflow: slow', 'workflow: fast').workflow.plan).toMatchObject([
      { kind: 'plan' },
    ]);
  });
});
