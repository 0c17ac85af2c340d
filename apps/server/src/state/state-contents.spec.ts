import { expect, it } from 'vitest';
import { attributesOf, instancesOf, redactorOf } from './state-contents.js';

const SECRET = 'plum-harbour-9';
const resource = (type, attributes, more = {}) => ({
  mode: 'managed',
  type,
  name: 'one',
  provider: 'provider["registry.opentofu.org/hashicorp/aws"]',
  instances: [{ attributes, ...more }],
});
const marking = (name) => ({ sensitive_attributes: [[{ type: 'get_attr', value: name }]] });

function browse(resources, outputs = {}) {
  const state = { resources, outputs };
  return instancesOf(state).flatMap((one) => attributesOf(one, redactorOf(state)));
}

it('shows what identifies an object, and only names the rest', () => {
  const attributes = {
    id: 'i-0abc',
    monitoring: true,
    user_data: 'x',
    tags: { a: 'b' },
    ami: null,
  };

  expect(browse([resource('aws_instance', attributes)])).toEqual([
    { name: 'id', kind: 'shown', value: 'i-0abc' },
    { name: 'monitoring', kind: 'shown', value: 'true' },
    { name: 'user_data', kind: 'withheld', value: null },
    { name: 'tags', kind: 'withheld', value: null },
  ]);
});

it.each([
  ['marked', [resource('a_b', { name: SECRET }, marking('name'))]],
  ['unmarked, under a harmless name', [resource('a_b', { value: SECRET })]],
  ['under a secret name', [resource('a_b', { secret_name: SECRET })]],
  ['the id of a random value', [resource('random_string', { id: SECRET })]],
  ['the id of a token', [resource('a_api_token', { id: SECRET })]],
  ['in a URL', [resource('a_b', { id: `postgres://app:${SECRET}@db/app` })]],
  ['in a query', [resource('a_b', { id: `https://store/blob?sig=${SECRET}` })]],
  ['shaped like a token', [resource('a_b', { name: `glpat-${SECRET}` })]],
  [
    'copied from a marked value',
    [resource('a_b', { name: `db-${SECRET}` }), resource('a_c', { x: SECRET }, marking('x'))],
  ],
  [
    'copied from a nested password',
    [resource('a_b', { name: SECRET }), resource('a_c', { login: [{ password: SECRET }] })],
  ],
  [
    'copied from an unmarked random password',
    [resource('a_b', { name: SECRET }), resource('random_password', { result: SECRET })],
  ],
])('hides a secret that is %s', (_, resources) => {
  const shown = browse(resources);

  expect(shown).not.toEqual([]);
  expect(JSON.stringify(shown)).not.toContain(SECRET);
});

it('hides the value of a sensitive output', () => {
  const outputs = { out: { value: SECRET, sensitive: true } };

  expect(browse([resource('a_b', { name: SECRET })], outputs)).toMatchObject([{ value: null }]);
});

it('writes addresses as the engines do', () => {
  const one = resource('a_b', {}, { index_key: 'k', status: 'tainted' });

  expect(
    instancesOf({ resources: [{ ...one, mode: 'data', module: 'module.m[0]' }] }),
  ).toMatchObject([{ address: 'module.m[0].data.a_b.one["k"]', tainted: true }]);
});
