// Atlantis listens on every interface, so it is timed where there is only loopback.
import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { program, tools } from '../support/tools.js';

it('times plans in a network namespace of their own', async () => {
  await program('atlantis');
  const namespace = ['--dev-bind', '/', '/', '--unshare-net', '--die-with-parent'];
  const vitest = ['npx', 'vitest', 'run', '--config', 'test/bench/vitest.config.ts', 'bench/plans'];
  const only = process.env.BENCH_CASE ? ['-t', process.env.BENCH_CASE] : [];
  const { status } = spawnSync(tools.bwrap, [...namespace, ...vitest, ...only], {
    stdio: 'inherit',
  });
  expect(status).toBe(0);
});
