import { expect, it } from 'vitest';
import { readUploadedState, withSerial } from './state-file.js';

const STATE = { version: 4, serial: 3, lineage: 'one', resources: [] };
const read = (more) => readUploadedState(Buffer.from(JSON.stringify({ ...STATE, ...more })));

it.each([
  [{ format_version: '1.0' }, 'show -json'],
  [{ version: 3 }, 'format version 4'],
  [{ serial: -1 }, 'a serial and a lineage'],
  [{ lineage: '' }, "The file's lineage"],
  [{ resources: [{ type: 'x' }] }, 'lacks its mode'],
])('refuses a file with %j', (more, message) => {
  expect(() => read(more)).toThrow(message);
});

it('counts instances, unless the engine has encrypted them', () => {
  const resource = { mode: 'managed', type: 't', name: 'n', provider: 'p', instances: [{}, {}] };

  expect(read({ resources: [resource] }).resources).toBe(2);
  expect(read({ version: undefined, encrypted_data: 'AAAA' }).resources).toBeNull();
});

it('changes the serial and no other byte', () => {
  const text = (serial) =>
    `{"outputs":{"a":{"value":{"serial": 3,"big":12345678901234567890123}}},"version":4,"serial": ${serial},"lineage":"one","resources":[]}`;

  expect(String(withSerial(readUploadedState(Buffer.from(text(3))), 10).content)).toBe(text(10));
});
