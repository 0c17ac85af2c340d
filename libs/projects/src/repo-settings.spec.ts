import { describe, expect, it } from 'vitest';
import { loadServerSettings } from '#config/load-settings';
import { resolveRepo } from '#config/resolve';
import { sha256 } from '#core/digest';
import { ProjectIndex } from './project-index.js';

const FORGE = {
  'gh-user': 'bot',
  'gh-token': 't',
  'gh-webhook-secret': 's',
  'repo-allowlist': '*',
};
const declare = (...projects) => `version: 3\nprojects: [${projects.map((keys) => `{ ${keys} }`)}]`;
const dirsOf = (found) => found.map(({ project }) => project.dir);

/** `entry` is the repository's in `repos.yaml`. */
async function load(files: Record<string, string>, entry = {}, flags = {}) {
  const repos = JSON.stringify({ repos: [{ id: '/.*/', ...entry }] });
  const { settings } = await loadServerSettings(
    { ...FORGE, 'repo-config-json': repos, ...flags },
    {},
  );
  const entries = new Map(
    Object.entries(files).map(([path, text]) => [
      path,
      { blobId: sha256(text), kind: 'file' as const },
    ]),
  );
  const read = async (paths) =>
    new Map<string, Buffer>(paths.map((path) => [path, Buffer.from(files[path])]));
  const repo = resolveRepo(settings.repoConfig, 'github.com/acme/infra');
  const options = { baseBranch: 'main', autoplanModules: settings.autoplanModules, repo };
  return ProjectIndex.load({ entries, read }, options);
}

describe('discovery', () => {
  const files = { 'a/main.tf': '', 'b/main.tf': '', 'c/main.tf': '' };

  it.each([
    ['', {}, 'auto', ['a']],
    ['', {}, 'enabled', ['a', 'b', 'c']],
    ['mode: disabled', {}, 'enabled', ['a']],
    ['mode: disabled, ignore_paths: [b]', { mode: 'enabled' }, 'disabled', ['a', 'c']],
    ['mode: enabled, ignore_paths: [b]', { ignore_paths: ['c'] }, 'auto', ['a', 'b']],
  ])('goes by server, file, then flag: %j, %j, %s', async (own, autodiscover, mode, dirs) => {
    const tree = { ...files, 'atlantis.yaml': `${declare('dir: a')}\nautodiscover: { ${own} }` };
    const index = await load(tree, { autodiscover }, { 'autodiscover-mode': mode });
    expect(dirsOf(await index.findChanged(Object.keys(files)))).toEqual(dirs);
    expect(dirsOf(index.findAll())).toEqual(dirs);
  });

  it('looks at the files of --autoplan-file-list', async () => {
    const index = await load(files, {}, { 'autoplan-file-list': '**/*.json,**/*.tf,!b' });
    const changed = ['a/policy.json', 'b/main.tf', 'c/terraform.tfvars'];
    expect(dirsOf(await index.findChanged(changed))).toEqual(['a']);
  });

  it('follows modules for --autoplan-modules-from-projects alone', async () => {
    const call = 'module "m" {\n  source = "../modules/m"\n}\n';
    const tree = { 'a/init.tf': call, 'b/main.tf': call, 'modules/m/main.tf': '' };
    const flags = { 'autoplan-modules': 'false', 'autoplan-modules-from-projects': '**/init.tf' };
    const index = await load(tree, {}, flags);
    expect(dirsOf(await index.findChanged(['modules/m/main.tf']))).toEqual(['a']);
  });

  it('reads `repo_config_file` and no other', async () => {
    const tree = { ...files, 'atlantis.yaml': '?', 'ci/infra.yaml': declare('dir: b') };
    const index = await load(tree, { repo_config_file: './ci/infra.yaml' });
    expect(dirsOf(index.findAll())).toEqual(['b']);
  });
});

describe('a glob `dir`', () => {
  it('stands for each directory with configuration, after entries that spell one out', async () => {
    const index = await load({
      'atlantis.yaml': declare('dir: "envs/**", terraform_version: 1.9', 'dir: envs/b, name: b'),
      'envs/a/main.tf': '',
      'envs/b/main.tf': '',
      'envs/c/d/terragrunt.hcl': '',
      'envs/docs/README.md': '',
    });
    expect(index.declaredProjects).toMatchObject([
      { dir: 'envs/a', terraformVersion: '1.9.0' },
      { dir: 'envs/c/d', terraformVersion: '1.9.0' },
      { dir: 'envs/b', name: 'b', terraformVersion: null },
    ]);
  });

  it('cannot make more projects than the limit', async () => {
    const dirs = Array.from({ length: 101 }, (_, n) => [`d${n}/main.tf`, '']);
    const globs = Array.from({ length: 100 }, (_, n) => `dir: "*", workspace: w${n}`);
    const tree = { ...Object.fromEntries(dirs), 'atlantis.yaml': declare(...globs) };
    await expect(load(tree)).rejects.toThrow('more than the 10000 projects allowed');
  });
});

describe('a `dir` that does not exist', () => {
  const files = { 'network/main.tf': '', 'app/main.tf': '' };
  const withDirs = (...dirs) =>
    load({ ...files, 'atlantis.yaml': declare(...dirs.map((dir) => `dir: ${dir}`)) });
  const MESSAGE =
    'atlantis.yaml:2: The `dir` `netwrok` is not a directory, so nothing is planned for it. Did you mean `network`?';

  it('fails the pull that brings it in', async () => {
    const [base, head] = [await withDirs('app'), await withDirs('app', 'netwrok')];
    expect(() => head.refuseMistypedDirs(base, ['app/main.tf'], 1)).toThrow(MESSAGE);
  });

  it('fails a later pull only if that would pass with its change unplanned', async () => {
    const index = await withDirs('app', 'netwrok');
    expect(() => index.refuseMistypedDirs(index, ['network/main.tf'], 0)).toThrow(MESSAGE);
    expect(() => index.refuseMistypedDirs(index, ['README.md'], 0)).not.toThrow();
    expect(() => index.refuseMistypedDirs(index, ['app/main.tf'], 1)).not.toThrow();
    expect(index.warnings).toEqual([MESSAGE]);
  });

  it('is no typo if the pull deletes it', async () => {
    const head = await load({ 'atlantis.yaml': declare('dir: app') });
    const base = await withDirs('app');
    expect(() => head.refuseMistypedDirs(base, ['app/main.tf'], 0)).not.toThrow();
  });
});

it("finds the base's requirements of a project that the pull renames or stops listing", async () => {
  const entry = { allowed_overrides: ['apply_requirements'] };
  const at = (...projects) =>
    load({ 'a/main.tf': '', 'atlantis.yaml': declare(...projects) }, entry);
  const base = await at('dir: a, name: x', 'dir: a, name: y, apply_requirements: [mergeable]');
  for (const head of [await at('dir: a, name: z'), await at()]) {
    expect(head.overridesFor(head.select({ dir: 'a' }), base)?.base).toContainEqual({
      applyRequirements: ['mergeable'],
    });
  }
});

it('warns of a `depends_on` that names no project', async () => {
  const file = declare('dir: ., name: network', 'dir: ., name: app, depends_on: [netwrok]');
  const index = await load({ 'main.tf': '', 'atlantis.yaml': file });
  expect(index.byName('app')?.dependsOn).toEqual([]);
  expect(index.warnings).toEqual([
    expect.stringContaining('so nothing waits for it. Did you mean `network`?'),
  ]);
});
