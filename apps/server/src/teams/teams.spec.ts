import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { scratchDir } from '../../../../test/support/scratch-dir.js';
import { askAuthzCommand } from './authz-command.js';
import { teamsAllowed } from './team-rules.js';

const nothing = { args: [], variables: {} };

it('finds the teams for a command, counting approve and resolve as apply', () => {
  const grants = ['dev:plan', 'ops:apply', 'root:*', 'leads:approve'].map((entry) => {
    const [team, command] = entry.split(':');
    return { team, command };
  });
  expect(teamsAllowed(grants, 'plan')).toEqual(['dev', 'root']);
  expect(teamsAllowed(grants, 'apply')).toEqual(['ops', 'root']);
  expect(teamsAllowed(grants, 'approve')).toEqual(['ops', 'root', 'leads']);
  expect(teamsAllowed(grants, 'resolve')).toEqual(['ops', 'root']);
  expect(teamsAllowed(grants, 'approve_policies')).toEqual(['root']);
});

it.each([
  ["printf 'hello\\r\\nPass\\r\\n'", 'pass'],
  ['echo pass; echo no', 'deny'],
  ['echo bypass', 'deny'],
  ['echo pass >&2', 'deny'],
  ['echo pass; exit 3', { failure: 'it ended with exit code 3' }],
  ['/no/such/program', { failure: 'it ended with exit code 127' }],
])('judges `%s`', async (line, answer) => {
  expect(await askAuthzCommand(line, nothing)).toEqual(answer);
});

it("passes others' words as they are, and none of the server's variables", async () => {
  vi.stubEnv('PLANLOCK_GH_TOKEN', 's3cret');
  onTestFinished(() => void vi.unstubAllEnvs());
  const dir = scratchDir();
  const word = `a b'; $(touch ${dir}/ran) "`;

  await askAuthzCommand(`exec > ${dir}/out; env; printf '<%s>'`, {
    args: [word],
    variables: { HEAD_BRANCH_NAME: word },
  });

  const output = readFileSync(join(dir, 'out'), 'utf8');
  expect(output).toContain(`<${word}>`);
  expect(output).toContain(`HEAD_BRANCH_NAME=${word}`);
  expect(output).not.toContain('s3cret');
  expect(existsSync(join(dir, 'ran'))).toBe(false);
});

it('refuses when the command hangs, whatever it has printed', async () => {
  expect(await askAuthzCommand('echo pass; sleep 30', nothing, 100)).toEqual({
    failure: 'it gave no answer within 0.1 seconds',
  });
});
