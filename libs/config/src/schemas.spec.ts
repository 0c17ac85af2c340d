import { readdirSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { parse } from 'yaml';
import { UserError } from '#core/errors';
import { Problems } from './problems.js';
import { parseRepoFile } from './repo-file.js';
import { readRepoConfig } from './repos/repo-config.js';
import { YamlValue } from './yaml/yaml-value.js';

const ROOT = new URL('../../../', import.meta.url);
const read = (path) => readFileSync(new URL(path, ROOT), 'utf8');
const filesIn = (dir, pattern) =>
  readdirSync(new URL(dir, ROOT), { recursive: true, encoding: 'utf8' })
    .filter((name) => pattern.test(name))
    .map((name) => dir + name);

const SCHEMAS = Object.fromEntries(
  filesIn('schemas/', /\.json$/).map((path) => [path.split('/')[1], JSON.parse(read(path))]),
);
const ajv = new Ajv({ schemas: SCHEMAS, strictTypes: false });

function schemaErrors(kind, text) {
  ajv.validate(`${kind}.schema.json`, parse(text, { merge: true }));
  return ajv.errors ?? [];
}

function parserError(kind, text) {
  const problems = new Problems();
  try {
    if (kind === 'repos') readRepoConfig(text, 'repos.yaml', problems);
    else parseRepoFile(text, 'atlantis.yaml');
    problems.throwIfAny();
    return null;
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}

/** The forms that a value may take, with references followed. */
function formsOf({ schema, file }) {
  if (schema.$ref) {
    const [other, name] = schema.$ref.split('#/definitions/');
    return formsOf({ schema: SCHEMAS[other || file].definitions[name], file: other || file });
  }
  const parts = schema.anyOf ?? schema.allOf;
  return parts ? parts.flatMap((part) => formsOf({ schema: part, file })) : [{ schema, file }];
}

/** Every place that a schema describes. `wrap` makes a document with a value at that place. */
function* placesIn(node, path = '', wrap = (value) => value) {
  const forms = formsOf(node);
  yield { path, wrap, forms: forms.map(({ schema }) => schema) };
  for (const { schema, file } of forms) {
    const { items, properties, additionalProperties: named } = schema;
    if (items) yield* placesIn({ schema: items, file }, `${path}[0]`, (value) => wrap([value]));
    for (const [key, child] of Object.entries({ ...properties, ...(named && { named }) })) {
      const within = (value) => wrap({ [key]: value });
      yield* placesIn({ schema: child, file }, path ? `${path}.${key}` : key, within);
    }
  }
}

const sorted = (words: unknown[]) => [...new Set(words.map(String))].toSorted();

afterEach(() => vi.restoreAllMocks());

describe.each(['atlantis', 'repos'])('the schema of %s.yaml', (kind) => {
  it("has the parser's keys, choices and switches at every level, and no others", () => {
    const spies = ['fields', 'oneOf', 'boolean'].map((name) => vi.spyOn(YamlValue.prototype, name));
    const file = `${kind}.schema.json`;
    const [inSchema, inParser] = [{}, {}];
    for (const { path, wrap, forms } of placesIn({ schema: SCHEMAS[file], file })) {
      vi.clearAllMocks();
      for (const probe of [{ unknown: null }, 'text'])
        parserError(kind, JSON.stringify(wrap(probe)));
      const [fields, choices, switches] = spies.map(({ mock }) =>
        mock.calls.filter((_, call) => mock.contexts[call].path === path),
      );
      const tolerated = fields
        .flatMap(([, unimplemented]) => [...(unimplemented ?? [])])
        .flatMap(([key, { harmless, meaningless }]) => (harmless || meaningless ? [key] : []));
      inParser[path] = {
        keys: sorted([...fields.flatMap(([known]) => known), ...tolerated]),
        choices: sorted(choices.flat(2)),
        isSwitch: switches.length > 0,
        refusesOtherKeys: fields.length > 0,
      };
      inSchema[path] = {
        keys: sorted(forms.flatMap((form) => Object.keys(form.properties ?? {}))),
        choices: sorted(forms.flatMap((form) => form.enum ?? [])),
        isSwitch: forms.some((form) => form.type === 'boolean'),
        refusesOtherKeys: forms.some((form) => form.additionalProperties === false),
      };
    }
    expect(inParser['workflows.named.plan.steps[0].run'].keys).toContain('shellArgs');
    expect(inSchema).toEqual(inParser);
  });

  it('has no key that the docs do not name', () => {
    const docs = filesIn('docs/', /\.md$/).map(read).join('\n');
    const words = new Set(
      docs
        .match(/```.*?```|`[^`\n]+`/gs)
        ?.join(' ')
        .match(/[\w-]+/g),
    );
    const file = `${kind}.schema.json`;
    const keys = [...placesIn({ schema: SCHEMAS[file], file })].flatMap(({ forms }) =>
      forms.flatMap((form) => Object.keys(form.properties ?? {})),
    );
    expect(keys).toContain('workflows');
    expect(sorted(keys).filter((key) => !words.has(key))).toEqual([]);
  });

  it("accepts the docs' and the examples' files", () => {
    const blocks = ['README.md', ...filesIn('docs/', /\.md$/)].flatMap((path) =>
      Array.from(read(path).matchAll(/```yaml\n(.*?)```/gs), ([, text]) => [path, text]),
    );
    const examples = filesIn('examples/', /(repos.*|atlantis)\.yaml$/).map((at) => [at, read(at)]);
    const marker = kind === 'repos' ? /^ *(repos|workflows|policies|team_authz):/m : /^version:/m;
    const files = [...blocks, ...examples].filter(
      ([, text]) => marker.test(text) && (kind === 'atlantis' || !/^version:/m.test(text)),
    );
    expect(files.length).toBeGreaterThan(0);
    for (const [path, text] of files) {
      expect([path, schemaErrors(kind, text), parserError(kind, text)]).toEqual([path, [], null]);
    }
  });
});

const project = (keys) => ['atlantis', `{ version: 3, projects: [{ ${keys} }] }`];
const step = (text) => ['repos', `workflows: { w: { plan: { steps: [${text}] } } }`];
const entry = (keys) => ['repos', `repos: [{ ${keys} }]`];
const rule = (keys) => entry(`id: /.*/, rules: [{ dir: a, ${keys} }]`);

it.each([
  ['atlantis', '{ version: 3, automerge: VALUE }', 'yes', 'always'],
  ['atlantis', '{ VALUE projects: [] }', 'version: 2,', ''],
  [...project('VALUE: app'), 'dir', 'name'],
  [...project('dir: VALUE'), './app/', '../app'],
  [...project('dir: a, VALUE: prod'), 'workspace', 'workspaces'],
  [...project('dir: a, name: VALUE'), 'eu/app', 'my app'],
  [...project('dir: a, branch: VALUE'), '/main/', 'main'],
  [...project('dir: a, terraform_version: VALUE'), '1.10', '"~> 1.9"'],
  [...project('dir: a, terraform_distribution: VALUE'), 'opentofu', 'tofu'],
  [...project('dir: a, autoplan: VALUE'), '{ enabled: no }', 'false'],
  [...project('dir: a, autoplan: { when_modified: VALUE }'), '["*.tf"]', '"*.tf"'],
  [...project('dir: a, execution_order_group: VALUE'), '-1', 'first'],
  [...step('VALUE'), 'init', 'terraform init'],
  [...step('{ run: a VALUE }'), '', ', output: hide'],
  [...step('{ plan: VALUE }'), '{ extra_args: [-lock=false] }', '[-lock=false]'],
  [...step('{ env: { name: A, value: 1 VALUE } }'), '', ', command: date'],
  [...entry('id: VALUE'), 'github.com/acme/infra', 'github.com/acme/*'],
  [...entry('id: VALUE'), '/.*/', '"https://github.com/acme/infra"'],
  [...entry('id: /.*/, apply_requirements: VALUE'), '[approved]', 'approved'],
  [...entry('id: /.*/, pre_workflow_hooks: [VALUE]'), '{ run: make }', 'make'],
  [...rule('approvals: { count: VALUE }'), '0', '-1'],
  [...rule('network: VALUE'), 'none', '[example.com]'],
  [...rule('credentials: { plan: { env: { A: { from_file: VALUE } } } }'), '/run/a', 'a'],
  ['repos', 'metrics: VALUE', '{ prometheus: { endpoint: /m } }', '{ statsd: { port: 1 } }'],
])('schema and parser agree on %s.yaml: %s with %j, not %j', (kind, template, right, wrong) => {
  const verdicts = (value) => {
    const text = template.replace('VALUE', value);
    return [schemaErrors(kind, text).length === 0, parserError(kind, text) === null];
  };
  expect([verdicts(right), verdicts(wrong)]).toEqual([
    [true, true],
    [false, false],
  ]);
});
