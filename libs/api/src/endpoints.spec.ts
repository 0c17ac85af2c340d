import { expect, it } from 'vitest';
import { ENDPOINTS } from './endpoints.js';

it.each([
  ['setFreeze', 'reason', { frozen: true }],
  ['createToken', 'name', { scopes: ['read'], expiresInDays: 1 }],
  ['approvePolicies', 'policySet', {}],
])('%s refuses a NUL in its %s, which PostgreSQL could not store', (operation, field, rest) => {
  const takes = (text) => ENDPOINTS[operation].body.safeParse({ ...rest, [field]: text }).success;

  expect([takes('a b'), takes('a\0b')]).toEqual([true, false]);
});
