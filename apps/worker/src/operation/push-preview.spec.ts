import { expect, it } from 'vitest';
import { previewPush } from './push-preview.js';
import { EMPTY_STATE, readStateFile } from './state-file.js';

const resource = (name, instance, more = {}) => ({
  mode: 'managed',
  type: 'db',
  name,
  instances: [instance],
  ...more,
});
const state = (serial, resources, more = {}) =>
  readStateFile({ version: 4, lineage: 'one', serial, resources, ...more });
const current = state(4, [
  resource('kept', { attributes: { size: 1, password: 'old-secret' } }),
  resource('gone', { index_key: 0 }),
]);

it('names what differs, and shows no value', () => {
  const pushed = state(
    5,
    [
      resource('kept', { attributes: { size: 1, password: 'new-secret' } }),
      resource('new', { index_key: 'eu', status: 'tainted' }, { module: 'module.a' }),
    ],
    { outputs: { token: { value: 'output-secret' } } },
  );

  expect(previewPush(current, pushed).split('\n')).toEqual([
    'In the backend: serial 4, lineage one',
    'To be pushed:   serial 5, lineage one',
    '',
    '- db.gone[0]',
    '~ db.kept: password',
    '+ module.a.db.new["eu"] (tainted)',
    '+ output.token',
  ]);
});

it.each([
  ['a lower serial', state(3, []), 'was written since'],
  ['other content under the same serial', state(4, []), 'was written since'],
  ['another lineage', state(9, [], { lineage: 'two' }), 'unrelated'],
])('refuses %s', (_, pushed, reason) => {
  expect(() => previewPush(current, pushed)).toThrow(reason);
});

it('refuses a higher serial too, if the backend was written after the apply ended', () => {
  expect(() => previewPush(current, state(5, []), 3)).toThrow('was written since');
  expect(previewPush(current, state(6, []), 4)).toContain('- db.kept');
});

it('takes any state for an empty backend, and the one that a backend has already', () => {
  expect(previewPush(EMPTY_STATE, current)).toContain('+ db.kept');
  expect(previewPush(current, current)).toContain('the same resources');
});

it('cannot read an encrypted state', () => {
  expect(readStateFile({ serial: 2, lineage: 'one', encrypted_data: 'abc' })).toBeNull();
});
