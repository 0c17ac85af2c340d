import { expect, it, vi } from 'vitest';
import { UnavailableError } from '#core/errors';
import { ForgeRefusedError } from '../forge.js';
import { rememberLogin } from './own-login.js';

it('does not guess during an outage, and asks no more once it has an answer', async () => {
  const ask = vi
    .fn()
    .mockRejectedValueOnce(new UnavailableError('down'))
    .mockResolvedValue('owner');
  const ownLogin = rememberLogin('given', ask);

  await expect(ownLogin()).rejects.toThrow('down');
  expect([await ownLogin(), await ownLogin()]).toEqual(['owner', 'owner']);
  expect(ask).toHaveBeenCalledTimes(2);
});

it('takes the given name if the token may not ask', async () => {
  const ownLogin = rememberLogin('given', () => Promise.reject(new ForgeRefusedError('no', 403)));

  expect(await ownLogin()).toBe('given');
});
