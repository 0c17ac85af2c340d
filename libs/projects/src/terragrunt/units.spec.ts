import { describe, expect, it } from 'vitest';
import { sha256 } from '#core/digest';
import { findDeletions } from '../deletions.js';
import { Order } from '../order.js';
import { ProjectIndex } from '../project-index.js';

function load(files: Record<string, string>) {
  const entries = new Map<string, any>(
    Object.entries(files).map(([path, text]) => [path, { blobId: sha256(text), kind: 'file' }]),
  );
  const read = async (paths) =>
    new Map<string, Buffer>(paths.map((path) => [path, Buffer.from(files[path]!)]));
  return ProjectIndex.load({ entries, read }, { baseBranch: 'main', autoplanModules: true });
}

const ref = (dir) => ({ dir, workspace: 'default', name: null });
const reasons = async (files, changed) =>
  Object.fromEntries(
    (await (await load(files)).findChanged([changed])).map((one) => [one.project.dir, one.reason]),
  );
const ROOT = 'include { path = find_in_parent_folders() }\n';
const needs = (path, more = '') => `dependency "d" {\n config_path = "${path}"\n${more}\n}\n`;

const LIVE = {
  'live/terragrunt.hcl': `locals {
      env = read_terragrunt_config(find_in_parent_folders("env.hcl"))
    }
    terraform {
      extra_arguments "vars" {
        optional_var_files = ["\${get_parent_terragrunt_dir()}/\${local.env.locals.name}.tfvars"]
      }
    }`,
  'live/prod/env.hcl': 'locals { name = "prod" }',
  'live/dev/env.hcl': 'locals { name = "dev" }',
  'live/prod/größe net/terragrunt.hcl': `${ROOT}terraform { source = "../../../lib//net" }`,
  'live/prod/app/terragrunt.hcl': `\uFEFFinclude "root" { path = find_in_parent_folders() }\r
    include "common" {\r
      path   = "\${get_repo_root()}/common/app.hcl"\r
      expose = true\r
    }\r
    terraform { source = format("%s/app", include.common.locals.base) }\r
    inputs = yamldecode(file("\${get_terragrunt_dir()}/../sizes.yaml"))\r\n`,
  'live/dev/app/terragrunt.hcl': `${ROOT}terraform {
      source = "git::ssh://git@forge.test/modules.git//app?ref=\${get_env("REF")}"
    }`,
  'common/app.hcl': `locals { base = "\${dirname(find_in_parent_folders("live"))}/lib/" }
    ${needs('${get_terragrunt_dir()}/../größe net')}`,
  'lib/net/main.tf': '',
  'lib/app/main.tf': 'module "db" { source = "../db" }',
  'lib/db/main.tf': '',
};
const [DEV, APP, NET] = ['live/dev/app', 'live/prod/app', 'live/prod/größe net'];

describe('units', () => {
  it.each([
    ['live/terragrunt.hcl', [DEV, APP, NET]],
    ['live/prod/env.hcl', [APP, NET]],
    ['live/dev.tfvars', [DEV]],
    ['live/prod/terragrunt.hcl', [APP, NET]],
    ['common/app.hcl', [APP]],
    ['live/prod/sizes.yaml', [APP]],
    ['lib/db/main.tf', [APP]],
    ['lib/net/main.tf', [NET]],
    ['live/dev/app/terragrunt.hcl', [DEV]],
    ['other.hcl', []],
  ])('a change to %s plans, and outdates, exactly %j', async (file, expected) => {
    expect(Object.keys(await reasons(LIVE, file))).toEqual(expected);
    const [before, after] = [
      await load(LIVE),
      await load({ ...LIVE, [file]: `${LIVE[file] ?? ''}\n` }),
    ];
    for (const dir of [DEV, APP, NET]) {
      const [one, other] = [await before.inspect(ref(dir)), await after.inspect(ref(dir))];
      expect([dir, one.inputsDigest !== other.inputsDigest]).toEqual([dir, expected.includes(dir)]);
      expect(before.units.warningsOf(dir)).toEqual([]);
    }
  });

  it('say why they were chosen', async () => {
    expect(await reasons(LIVE, 'common/app.hcl')).toEqual({
      [APP]: '`common/app.hcl` changed, which it includes',
    });
  });

  it.each([
    ['terraform { source = get_env("M") }', 'lib/x.tf', 'other/terragrunt.hcl'],
    ['inputs = { a = file("../conf/${get_env("E")}.json") }', 'conf/a.json', 'lib/x.tf'],
    ['locals {\n a = local.b\n b = local.a\n}\ninclude { path = local.a }', 'x.hcl', 'README.md'],
    ['not { hcl', 'x.hcl', 'other/terragrunt.hcl'],
  ])('take more inputs, and say so, for %s', async (text, counted, left) => {
    const files = { 'app/terragrunt.hcl': text, 'other/terragrunt.hcl': '' };
    expect((await reasons(files, counted))['app']).toContain('cannot be worked out by parsing');
    expect(await reasons(files, left)).not.toHaveProperty('app');
    expect((await load(files)).units.warningsOf('app')).toEqual([
      expect.stringContaining('counts as an input'),
    ]);
  });

  it('give up on locals that double without end', async () => {
    const locals = Array.from(
      { length: 80 },
      (_, n) => `l${n + 1} = "\${local.l${n}}\${local.l${n}}"`,
    );
    const text = `locals {\nl0 = "x"\n${locals.join('\n')}\n}\ninclude { path = local.l80 }`;
    expect((await load({ 'a/terragrunt.hcl': text })).units.warningsOf('a')).toHaveLength(1);
  });
});

describe('order', () => {
  const upstream = async (files, dir) => {
    const index = await load(files);
    const found = new Order(index).upstreamOf(index.find(ref(dir)));
    return { dirs: found.upstream.map((one) => one.dir), cycle: found.cycle };
  };

  it('follows the blocks of a unit and of its includes, but not a disabled one', async () => {
    const web = `dependencies { paths = ["../app"] }\n${needs('../../dev/app', 'enabled = false')}`;
    const files = { ...LIVE, 'live/prod/web/terragrunt.hcl': web };
    expect(await upstream(files, 'live/prod/web')).toEqual({ dirs: [APP, NET], cycle: null });
  });

  it('names a cycle, also one that runs through depends_on', async () => {
    const files = {
      'atlantis.yaml':
        'version: 3\nprojects: [{ dir: a, name: one }, { dir: c, depends_on: [one] }]',
      'a/terragrunt.hcl': needs('../b'),
      'b/terragrunt.hcl': needs('../c/terragrunt.hcl'),
      'c/main.tf': '',
    };
    expect((await upstream(files, 'a')).cycle).toEqual(['one', 'b', 'c', 'one']);
  });
});

it('finds deleted projects, but no module, root config or directory that keeps a file', async () => {
  const base = { ...LIVE, 'old/main.tf': '# old', 'kept/a.tf': '', 'kept/b.tf': '' };
  const merged = { 'new/main.tf': '# old', 'kept/a.tf': '' };
  const diff = Object.keys({ ...base, ...merged })
    .map((path) => ({ path, before: base[path] ?? null, after: merged[path] ?? null }))
    .filter(({ before, after }) => before !== after);
  const found = await findDeletions(await load(base), await load(merged), diff);
  expect(Object.fromEntries(found.map((one) => [one.project.dir, one.resembles]))).toEqual({
    [DEV]: null,
    [APP]: null,
    [NET]: null,
    old: 'new',
  });
});
