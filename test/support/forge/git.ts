import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Shuts out the developer's own git settings and proxies. */
export const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_TERMINAL_PROMPT: '0',
};

export async function git(
  dir: string,
  args: string[],
  { user = 'nobody', authorization = '' } = {},
): Promise<string> {
  const settings = [
    `user.name=${user}`,
    `user.email=${user}@example.test`,
    `http.extraHeader=${authorization && `Authorization: ${authorization}`}`,
    'maintenance.auto=false',
  ].flatMap((setting) => ['-c', setting]);
  const options = { cwd: dir, env: GIT_ENV, maxBuffer: Infinity };
  return (await promisify(execFile)('git', [...settings, ...args], options)).stdout.trim();
}
