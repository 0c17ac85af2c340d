import { describe, expect, it } from 'vitest';
import { sha256 } from '#core/digest';
import { PullSource } from './pull-source.js';

const GUARD = 'lifecycle {\n prevent_destroy = true # keep\n}';
const NOTHING = { unprotected: [], newCode: [], versions: [], committed: [] };
const resource = (name, body = '') => `resource "db" "${name}" {\n${body}\n}\n`;
const call = (name, source, rest = '') => `module "${name}" {\n source = "${source}"\n${rest}\n}\n`;
const moved = (from, to) => `moved {\n from = ${from}\n to = ${to}\n}\n`;
const exec = (command) => `provisioner "local-exec" {\n command = "${command}"\n}`;
const lock = (version) => `provider "hub.example/acme/db" {\n version = "${version}"\n}\n`;
const requires = (entry) => `terraform {\n required_providers {\n ${entry}\n }\n}\n`;
const needs = (version) => requires(`db = { source = "acme/db", version = "${version}" }`);

function treeOf(files, reads: string[]) {
  return {
    entries: new Map(
      Object.keys(files).map((path) => [path, { blobId: sha256(files[path]), kind: 'file' }]),
    ),
    read: async (paths) => {
      reads.push(...paths);
      return new Map(paths.map((path) => [path, Buffer.from(files[path])]));
    },
  };
}

/** Null removes a file. */
async function changes(base, edits, { engine = 'opentofu', reads = [] } = {}) {
  const head = Object.fromEntries(
    Object.entries({ ...base, ...edits }).filter(([, text]) => text !== null),
  );
  const pull = await PullSource.load(treeOf(base, reads), treeOf(head, reads), Object.keys(edits));
  return pull.changesOf('app', engine);
}

const edit = (before, after) => changes({ 'app/main.tf': before }, { 'app/main.tf': after });

describe('prevent_destroy', () => {
  const inModule = { 'app/main.tf': call('a', '../lib'), 'lib/main.tf': resource('x', GUARD) };

  it('is missed where it is taken away, and where its resource goes', async () => {
    const found = await edit(
      resource('open', GUARD) +
        resource('gone', GUARD) +
        resource('kept', GUARD) +
        resource('plain'),
      resource('open', `# ${GUARD.replaceAll('\n', ' ')}`) + resource('kept', GUARD),
    );

    expect(found.unprotected).toEqual([
      { address: 'db.open', stillDeclared: true },
      { address: 'db.gone', stillDeclared: false },
    ]);
  });

  it('follows chains of moves, of resources and of modules', async () => {
    const renamed = (guard) => ({
      'app/main.tf': call('b', '../lib') + moved('module.a', 'module.b["k.]"]'),
      'lib/main.tf': resource('z', guard) + moved('db.y', 'db.z[0]') + moved('db.x', 'db.y'),
    });

    expect(await changes(inModule, renamed(GUARD))).toEqual(NOTHING);
    expect((await changes(inModule, renamed(''))).unprotected).toEqual([
      { address: 'module.b.db.z', stillDeclared: true },
    ]);
  });

  it('is missed when a JSON override turns it off, and not when one is silent on it', async () => {
    const override = (x) => ({
      'lib/a_override.tf.json': JSON.stringify({ resource: { db: { x } } }),
    });

    const off = await changes(inModule, override({ lifecycle: [{ prevent_destroy: false }] }));

    expect(off.unprotected).toEqual([{ address: 'module.a.db.x', stillDeclared: true }]);
    expect(await changes(inModule, override({ size: 2 }))).toEqual(NOTHING);
  });

  it('is missed behind a .tofu file only by OpenTofu', async () => {
    const shadow = { 'lib/main.tofu': resource('x') };

    expect((await changes(inModule, shadow)).unprotected).toHaveLength(1);
    expect(await changes(inModule, shadow, { engine: 'terraform' })).toEqual(NOTHING);
  });

  it('survives modules and moves that go round in a circle', async () => {
    const circles = call('self', './') + moved('db.x', 'db.y') + moved('db.y', 'db.x');

    expect((await edit(resource('x', GUARD), circles)).unprotected).toHaveLength(1);
  });
});

describe('code', () => {
  it('is new if it is added or changed, wherever it stands', async () => {
    const { newCode } = await changes(
      { 'app/main.tf': resource('x', exec('rm -r /tmp/x')) },
      {
        'app/main.tf': `${resource('x', exec('rm -r / tmp/x'))}check "c" {\n data "external" "e" {}\n}\ndata "local_command" "l" {}\nremoved {\n from = db.old\n ${exec('bye')}\n}\n`,
        'app/more.tf.json': '{"resource":{"db":{"y":{"provisioner":[{"file":{"source":"a"}}]}}}}',
        'app/odd.tf': 'resource "db" "z" { provisioner',
      },
    );

    expect(newCode.map(({ address, what }) => `${address}: ${what}`)).toEqual([
      'db.x: local-exec provisioner',
      'db.old: local-exec provisioner',
      'data.local_command.l: local_command data source',
      'data.external.e: external data source',
      'db.y: file provisioner',
      expect.stringMatching(/^app\/odd.tf: file that cannot be parsed/),
    ]);
  });

  it('is not new for being moved, commented or laid out afresh', async () => {
    const tidied = 'provisioner "local-exec" {\n # why\n\n command     = "a b"\n}';

    expect(
      await edit(resource('x', exec('a b')), resource('y', tidied) + moved('db.x', 'db.y')),
    ).toEqual(NOTHING);
  });
});

describe('versions', () => {
  const base = { 'app/main.tf': needs('~> 1.0'), 'app/.terraform.lock.hcl': lock('1.2.0') };
  const told = async (from, edits) =>
    (await changes(from, edits)).versions.map(
      ({ name, before, after }) => `${name}: ${before} > ${after}`,
    );

  it.each([
    [
      { 'app/main.tf': needs('~> 2.0'), 'app/.terraform.lock.hcl': lock('2.0.0') },
      ['hub.example/acme/db: 1.2.0 > 2.0.0'],
    ],
    [{ 'app/main.tf': needs('>= 1.0') }, ['acme/db: ~> 1.0 > >= 1.0']],
    [
      { 'app/main.tf': requires('db = {\n source = "other/db"\n}') },
      ['other/db: null > any version'],
    ],
    [{ 'app/.terraform.lock.hcl': null }, ['hub.example/acme/db: 1.2.0 > no locked version']],
    [{ 'app/.terraform.lock.hcl': `# more hashes\n${lock('1.2.0')}` }, []],
    [{ 'app/lib.tf': call('a', '../lib'), 'lib/main.tf': needs('>= 0.1') }, []],
  ])('of providers after %j', async (edits, expected) => {
    expect(await told(base, edits)).toEqual(expected);
  });

  it('are no finding in a new project, or in a first lock file', async () => {
    expect(await changes({}, base)).toEqual(NOTHING);
    expect(await changes({ 'app/main.tf': needs('~> 1.0') }, base)).toEqual(NOTHING);
  });

  it('of modules are told without credentials, and not for a rename', async () => {
    const git = (ref) => call('git', `git::https://me:pw@git.example/m.git?sshkey=abc&ref=${ref}`);
    const hub = (name, version) => call(name, 'acme/net/aws', `version = "${version}"`);

    const found = await told(
      { 'app/main.tf': git('v1') + hub('net', '1.0') + hub('old', '1.0') },
      {
        'app/main.tf':
          git('v2') + hub('net', '2.0') + hub('new', '1.0') + moved('module.old', 'module.new'),
      },
    );

    expect(found).toEqual([
      'module.git: git::https://git.example/m.git?sshkey=…&ref=v1 > git::https://git.example/m.git?sshkey=…&ref=v2',
      'module.net: acme/net/aws 1.0 > acme/net/aws 2.0',
    ]);
  });
});

it("finds committed states and plans by name and content, but not another project's or old ones", async () => {
  const base = {
    'app/main.tf': '',
    'net/main.tf': '',
    'app/old.tfstate': '{}',
    'app/gone.tfstate': '{}',
  };

  const { committed } = await changes(base, {
    'app/gone.tfstate': null,
    'app/terraform.tfstate.backup': '',
    'net/terraform.tfstate': '',
    'scratch/prod.tfplan': '',
    'app/dump/prod': '{"version":4,"serial":3,"lineage":"abc"}',
    'app/out.json': '{"terraform_version":"1.9.0","planned_values":{"root_module":{}}}',
    'app/schema.json': '{"serial":{"type":"number"},"lineage":{"type":"string"}}',
  });

  expect(committed.map(({ path, kind }) => `${kind} ${path}`)).toEqual([
    'state app/terraform.tfstate.backup',
    'plan scratch/prod.tfplan',
    'state app/dump/prod',
    'plan app/out.json',
  ]);
});

it('reads no file of another project', async () => {
  const reads = [];

  await changes({ 'app/main.tf': '# only here', 'net/main.tf': '# only there' }, {}, { reads });

  expect(reads).toEqual(['app/main.tf']);
});
