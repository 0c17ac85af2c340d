import { expect, it } from 'vitest';
import { Problems } from './problems.js';
import { readRepoConfig } from './repos/repo-config.js';
import { resolveDrift } from './resolve-drift.js';
import { resolveProject } from './resolve.js';

function read(...rules) {
  const problems = new Problems();
  const config = readRepoConfig(JSON.stringify({ repos: [{ id: '/.*/', rules }] }), 'r', problems);
  problems.throwIfAny();
  return config;
}

const at = (dir) => ({ dir, workspace: 'default' });

it('gives a project the last drift rule that matches it, which may switch it off', () => {
  const config = read(
    { dir: '**', drift: { schedule: '15 3 * * *', issue: true } },
    { dir: 'prod/**', drift: { schedule: '0 * * * *', time_zone: 'Asia/Tokyo', jitter: '10m' } },
    { dir: 'sandbox', drift: false },
    { dir: '**', approvals: { count: 2 } },
  );

  expect(
    ['dev', 'prod/a', 'sandbox'].map((dir) => resolveDrift(config, 'h/o/r', at(dir))),
  ).toMatchObject([
    { schedule: { cron: '15 3 * * *', timeZone: 'UTC', jitterMs: 0 }, issue: true },
    { schedule: { cron: '0 * * * *', timeZone: 'Asia/Tokyo', jitterMs: 600_000 }, issue: false },
    null,
  ]);
});

it('leaves the settings that plans depend on as they are', () => {
  const config = read({ dir: '**', drift: { schedule: '15 3 * * *' } });

  expect(resolveProject(config, 'h/o/r', at('a'))).toEqual(
    resolveProject(read(), 'h/o/r', at('a')),
  );
});

it.each([
  [true, /must be `false` or/],
  [{}, /schedule` is missing/],
  [{ schedule: 'nightly' }, /must be a cron expression/],
  [{ schedule: '2099-01-01T00:00:00' }, /must be a cron expression/],
  [{ schedule: '0 0 31 2 *' }, /never comes/],
  [{ schedule: '0 0 * * *', time_zone: 'Mars/Olympus' }, /must be a time zone/],
  [{ schedule: '0 0 * * *', jitter: '25h' }, /at most `24h`/],
])('refuses drift: %j', (drift, message) => {
  expect(() => read({ dir: '**', drift })).toThrow(message);
});
