import { describe, expect, it } from 'vitest';
import { sha256 } from '#core/digest';
import { ProjectIndex } from './project-index.js';

const BACKEND = 'terraform {\n  backend "s3" {}\n}\n';
const calls = (...sources) =>
  sources.map((source, n) => `module "m${n}" {\n  source = "${source}" # why\n}\n`).join('');
const link = (target) => ({ kind: 'symlink', text: target });
const declare = (...projects) => `version: 3\nprojects: [${projects.map((keys) => `{ ${keys} }`)}]`;
const ref = (dir, name: string | null = null) => ({ dir, workspace: 'default', name });

function load(files: Record<string, any>, options = {}, reads: string[] = []) {
  const textOf = (path) => files[path].text ?? files[path];
  const entries = new Map(
    Object.keys(files).map((path) => [
      path,
      { blobId: sha256(textOf(path)), kind: files[path].kind ?? 'file' },
    ]),
  );
  const read = async (paths) => {
    reads.push(...paths);
    return new Map<string, Buffer>(paths.map((path) => [path, Buffer.from(textOf(path))]));
  };
  return ProjectIndex.load(
    { entries, read },
    { baseBranch: 'main', autoplanModules: true, ...options },
  );
}

async function planned(files, changed, options = {}) {
  const found = await (await load(files, options)).findChanged(changed);
  return found.map(({ project }) => project.name ?? project.dir);
}

describe('discovery', () => {
  const files = {
    'app/main.tf': calls('../lib/service', './modules/db', 'hashicorp/consul/aws'),
    'app/modules/db/main.tf': '',
    'app/.terraform/x/main.tf': '',
    'data/main.tf.json': JSON.stringify({ module: [{ net: { source: '../modules//net' } }] }),
    'data/env/prod.tfvars': '',
    'lib/service/main.tofu': calls('../../modules/net', '../gone'),
    'live/terragrunt.hcl': '',
    'modules/net/main.tf': '',
    'modules/unused/main.tf': '',
    'quoted/main.tf': `# ${calls('../modules/net').replaceAll('\n', ' ')}\nlocals { source = "../app" }`,
  };

  it.each([
    ['app/main.tf', ['app']],
    ['app/README.md', []],
    ['app/.terraform.lock.hcl', ['app']],
    ['app/.terraform/x/main.tf', []],
    ['app/modules/db/main.tf', ['app']],
    ['data/env/prod.tfvars', ['data']],
    ['live/terragrunt.hcl', ['live']],
    ['lib/service/main.tofu', ['app']],
    ['lib/gone/main.tf', ['app']],
    ['modules/net/main.tf', ['app', 'data']],
    ['modules/unused/main.tf', []],
    ['deleted/main.tf', []],
  ])('for %s plans %j', async (file, expected) => {
    expect(await planned(files, [file])).toEqual(expected);
  });

  it('says why it chose each project', async () => {
    const found = await (await load(files)).findChanged(['modules/net/main.tf', 'data/a.tf']);
    expect(found.map(({ reason }) => reason)).toEqual([
      '`modules/net/main.tf` changed, in a module that it uses',
      '`data/a.tf` changed',
    ]);
  });

  it("leaves a module's users alone when asked to", async () => {
    expect(await planned(files, ['modules/net/main.tf'], { autoplanModules: false })).toEqual([]);
  });

  it('plans a called directory that has a backend of its own', async () => {
    const both = { 'a/main.tf': calls('../b'), 'b/main.tf': BACKEND };
    expect(await planned(both, ['b/main.tf'])).toEqual(['a', 'b']);
  });

  it('follows modules through cycles and files that do not parse', async () => {
    const odd = {
      'a/a.tf': `${calls('../b')}}{`,
      'b/b.tf': calls('../c'),
      'c/c.tf': calls('../b'),
    };
    expect(await planned(odd, ['c/c.tf'])).toEqual(['a']);
  });

  it('plans the projects that link to a changed file', async () => {
    const linked = {
      'a/calls.tf': link('../shared/calls.hcl'),
      'b/main.tf': '',
      'b/data': link('../assets'),
      'c/main.tf': calls('../alias'),
      alias: link('modules/net'),
      'assets/x.json': link('../shared/x.json'),
      'loop/main.tf': link('main.tf'),
      'shared/calls.hcl': calls('../modules/net'),
      'shared/x.json': '',
      'modules/net/main.tf': '',
    };
    expect(await planned(linked, ['shared/calls.hcl'])).toEqual(['a']);
    expect(await planned(linked, ['shared/x.json'])).toEqual(['b']);
    expect(await planned(linked, ['modules/net/main.tf'])).toEqual(['a', 'c']);
    expect(await planned(linked, ['alias'])).toEqual(['c']);
  });

  it('takes the workspace from a cloud block, and refuses an unsafe one', async () => {
    const cloud = (name) => `terraform {\n cloud {\n workspaces { name = "${name}" }\n }\n}`;
    const index = await load({ 'a/main.tf': cloud('prod'), 'b/main.tf': cloud('../x') });
    expect((await index.findChanged(['a/main.tf']))[0].project.workspace).toBe('prod');
    await expect(index.findChanged(['b/main.tf'])).rejects.toThrow('The workspace `../x`');
  });

  it('refuses a directory with a control character', async () => {
    await expect(planned({ 'a\nb/main.tf': '' }, ['a\nb/main.tf'])).rejects.toThrow('control');
  });
});

describe('declared projects', () => {
  const files = {
    'atlantis.yaml': declare(
      'dir: z, autoplan: { when_modified: ["*.tf", "!s*.tf", "sa*.tf", ../shared, ../../out] }',
      'dir: a, name: one, terraform_distribution: opentofu, autoplan: { enabled: false }',
      'dir: a, name: two, depends_on: [one], autoplan: { when_modified: [] }',
      'dir: w, workspace: prod',
      'dir: gone',
      'dir: other, branch: /release/',
    ),
    'z/main.tf': '',
    'a/main.tf': calls('../m'),
    'm/main.tf': '',
    'other/main.tf': '',
  };

  it.each([
    [
      ['a/main.tf', 'z/main.tf'],
      ['z', 'one'],
    ],
    [['z/scratch.tf', 'z/nested/main.tf', 'sharedx/a'], []],
    [['z/saved.tf'], ['z']],
    [['shared/deep/a.txt'], ['z']],
    [['m/main.tf'], ['one', 'two']],
    [['gone/main.tf', 'other/main.tf'], []],
  ])('for %j plans %j', async (changed, expected) => {
    expect(await planned(files, changed)).toEqual(expected);
  });

  it.each([
    ['{ mode: enabled }', ['b', 'a', 'c']],
    ['{ mode: enabled, ignore_paths: [a/**] }', ['b', 'c']],
    ['{ mode: auto }', ['b']],
  ])('with autodiscover %s plans %j', async (autodiscover, expected) => {
    const code = { 'c/main.tf': '', 'b/main.tf': '', 'a/main.tf': '' };
    const text = `${declare('dir: b')}\nautodiscover: ${autodiscover}`;
    expect(await planned({ ...code, 'atlantis.yaml': text }, Object.keys(code))).toEqual(expected);
  });

  it('prefers planlock.yaml, and refuses atlantis.yml', async () => {
    const index = await load({ 'atlantis.yaml': '[', 'planlock.yaml': declare('dir: a, name: x') });
    expect(index.byName('x')?.dir).toBe('a');
    await expect(load({ 'atlantis.yml': '' })).rejects.toThrow('Rename the file');
    await expect(load({ 'atlantis.yaml': link('../x') })).rejects.toThrow('links to no file');
  });

  it('selects by name, or by directory and workspace', async () => {
    const index = await load(files);
    expect(index.select({ name: 'one' })).toMatchObject({ engine: 'opentofu', autoplan: false });
    expect(index.select({ dir: 'w', workspace: 'prod' }).workspace).toBe('prod');
    expect(index.select({ workspace: 'qa' })).toMatchObject({ dir: '.', name: null, engine: null });
    expect(() => index.select({ name: 'twoo' })).toThrow('Did you mean `two`?');
    expect(() => index.select({ dir: 'a' })).toThrow('Choose one with `-p`: `one`, `two`');
    expect(() => index.select({ dir: 'w' })).toThrow('Choose one with `-w`: `prod`');
    expect(() => index.select({ dir: '../x' })).toThrow('must not contain `..`');
  });

  it('finds an applied project after it was renamed or removed', async () => {
    const index = await load(files);
    expect(index.find(ref('a', 'two')).dependsOn).toEqual(['one']);
    expect(index.find(ref('z', 'old')).name).toBeNull();
    expect(index.find(ref('removed', 'old'))).toMatchObject({ dir: 'removed', name: 'old' });
    expect([ref('a'), ref('z')].map((at) => index.declaresSeveralAt(at))).toEqual([true, false]);
  });

  it('gives up on patterns that would take too long', async () => {
    const patterns = Array.from({ length: 300 }, () => `"**/*${'a'.repeat(100)}b"`);
    const index = await load({
      'atlantis.yaml': declare(`dir: ., autoplan: { when_modified: [${patterns}] }`),
    });
    const changed = Array.from({ length: 1000 }, (_, n) => `${n}${'a'.repeat(200)}`);
    await expect(index.findChanged(changed)).rejects.toThrow('take too long to match');
  });
});

describe('inspecting', () => {
  const files = {
    'atlantis.yaml': declare('dir: app, autoplan: { when_modified: [../policy/*.json] }'),
    'app/main.tf': calls('./used', '../modules/net', '../vendor/x'),
    'app/templates/a.tpl': '',
    'app/data': link('../assets'),
    'app/used/main.tf': '',
    'app/nested/main.tf': '',
    'app/nested/a.tpl': '',
    'modules/net/main.tf': '',
    'modules/net/a.sh': '',
    'modules/net/examples/main.tf': '',
    'assets/a': link('../far'),
    far: '',
    vendor: { kind: 'submodule', text: '' },
    'policy/a.json': '',
    'policy/a.md': '',
    'prod.tfvars': '',
    'dev.tfvars': '',
  };
  const digest = async (tree) =>
    (await (await load(tree)).inspect(ref('app'), ['prod.tfvars'])).inputsDigest;

  it('has a digest that changes with the inputs, and with nothing else', async () => {
    const before = await digest(files);
    const ignored: string[] = [];
    for (const [path, file] of Object.entries<any>(files)) {
      const edited = { kind: file.kind, text: `${file.text ?? file}\n` };
      if ((await digest({ ...files, [path]: edited })) === before) ignored.push(path);
    }
    expect(ignored).toEqual([
      'atlantis.yaml',
      'app/nested/main.tf',
      'app/nested/a.tpl',
      'modules/net/examples/main.tf',
      'policy/a.md',
      'dev.tfvars',
    ]);
    const executable = { kind: 'executable', text: '' };
    expect(await digest({ ...files, 'modules/net/a.sh': executable })).not.toBe(before);
  });

  it.each([
    ['main.tf', BACKEND, true],
    ['main.tofu', 'terraform {\n cloud {}\n}', true],
    ['main.tf.json', '{"terraform": [{"backend": {"s3": {}}}]}', true],
    ['main.tf', 'resource "a" {', true],
    ['main.tf.json', '{', true],
    ['main.tf', link('../outside.tf'), true],
    ['main.tf', `/* ${BACKEND} */\nresource "a" "b" {\n backend {}\n}`, false],
    ['main.tf', `locals {\n a = <<X\n${BACKEND}X\n}\n`, false],
    ['.hidden.tf', BACKEND, false],
    ['nested/main.tf', BACKEND, false],
  ])('sees a backend in %s holding %j: %s', async (path, content, expected) => {
    const index = await load({ [path]: content });
    expect((await index.inspect(ref('.'))).declaresBackend).toBe(expected);
  });

  it('reports a directory that is empty or linked', async () => {
    const tree = { 'a/b/main.tf': '', in: link('a'), out: link('/etc') };
    const index = await load(tree);
    const facts = await Promise.all(
      ['a/b', 'a', 'in/b', 'out'].map((dir) => index.inspect(ref(dir))),
    );
    expect(facts.map(({ problem }) => problem)).toEqual([null, 'missing', 'symlink', 'symlink']);
    expect(await planned({ ...tree, 'atlantis.yaml': declare('dir: out') }, ['out'])).toEqual([
      'out',
    ]);
  });
});

it('handles 3000 users of one module, and reads no file twice', async () => {
  const dirs = Array.from({ length: 3000 }, (_, n) => `p${n}`);
  const files = {
    'atlantis.yaml': declare(...dirs.map((dir) => `dir: ${dir}`)),
    'm/main.tf': '',
    ...Object.fromEntries(dirs.map((dir) => [`${dir}/main.tf`, `# ${dir}\n${calls('../m')}`])),
  };
  await load(files);
  const reads = [];
  const index = await load(files, {}, reads);
  const found = await index.findChanged(['m/main.tf']);
  const facts = await Promise.all(found.map(({ project }) => index.inspect(project)));
  expect(new Set(facts.map(({ inputsDigest }) => inputsDigest)).size).toBe(3000);
  expect(reads).toEqual([]);
});
