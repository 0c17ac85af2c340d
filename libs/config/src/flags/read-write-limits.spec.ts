import { expect, it } from 'vitest';
import { loadServerSettings } from '../load-settings.js';

const GITHUB = {
  'gh-user': 'bot',
  'gh-token': 'a',
  'gh-webhook-secret': 'b',
  'repo-allowlist': '*',
};

async function countsOf(flags) {
  const { settings } = await loadServerSettings({ ...GITHUB, ...flags }, {});
  return settings.forges[0].writeLimits!.map(({ count, perMs }) => `${count}/${perMs / 60_000}m`);
}

it.each([
  [{}, ['80/1m', '500/60m']],
  [{ 'gh-hostname': 'acme.ghe.com' }, ['80/1m', '500/60m']],
  [{ 'gh-writes-per-hour': '0' }, ['80/1m']],
  [{ 'gh-hostname': 'github.example.com' }, []],
  [{ 'gh-hostname': 'github.example.com', 'gh-writes-per-hour': '900' }, ['900/60m']],
])('limits the writes of %o to %o', async (flags, limits) => {
  expect(await countsOf(flags)).toEqual(limits);
});

it('refuses a limit that is no number', async () => {
  await expect(countsOf({ 'gh-writes-per-minute': 'many' })).rejects.toThrow('whole number');
});
