import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { UserError } from '#core/errors';
import { scratchDir } from '../../../test/support/scratch-dir.js';
import { assertGitVersion } from './version.js';

afterEach(() => {
  vi.unstubAllEnvs();
});

function installGit(version) {
  const dir = scratchDir();
  writeFileSync(join(dir, 'git'), `#!/bin/sh\necho "git version ${version}"`, { mode: 0o755 });
  vi.stubEnv('PATH', dir);
}

it('accepts the real git', async () => {
  await expect(assertGitVersion()).resolves.toBeUndefined();
});

it.each(['2.38.0', '2.39.5 (Apple Git-154)', '3.0.0'])('accepts git %s', async (version) => {
  installGit(version);

  await expect(assertGitVersion()).resolves.toBeUndefined();
});

it.each(['2.37.7', '2.9.5'])('asks for a newer git than %s', async (version) => {
  installGit(version);

  await expect(assertGitVersion()).rejects.toThrow(/too old.*Install git 2\.38 or newer/);
});

it('says how to get a git that is missing', async () => {
  vi.stubEnv('PATH', scratchDir());

  const error = await assertGitVersion().catch((e) => e);

  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toMatch(/git is missing.*Install git/);
});
