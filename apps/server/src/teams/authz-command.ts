import { spawn } from 'node:child_process';
import { codeOf } from '#core/errors';

const TIMEOUT_MS = 15_000;
const OUTPUT_KEPT = 4096;
/** The rest of the server's environment holds its secrets. */
const INHERITED = ['PATH', 'HOME', 'LANG', 'TZ'];

export type AuthzAnswer = 'pass' | 'deny' | { failure: string };

export interface AuthzQuestion {
  /** Others choose these, so the shell gets them as parameters and never as text to read. */
  args: string[];
  variables: Record<string, string>;
}

/** Runs the operator's `team_authz` command, which passes by ending well with the line `pass`. */
export function askAuthzCommand(
  commandLine: string,
  { args, variables }: AuthzQuestion,
  timeoutMs = TIMEOUT_MS,
): Promise<AuthzAnswer> {
  const inherited = Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]));
  return new Promise((resolve) => {
    const child = spawn('/bin/sh', ['-c', `${commandLine} "$@"`, 'team_authz', ...args], {
      env: { ...inherited, ...variables },
      stdio: ['ignore', 'pipe', 'ignore'],
      // In a group of its own, so that a time-out ends what it has started too.
      detached: true,
    });
    const timer = setTimeout(() => {
      killGroup(child.pid);
      child.stdout.destroy();
      resolve({ failure: `it gave no answer within ${timeoutMs / 1000} seconds` });
    }, timeoutMs);
    let output = '';
    child.stdout.setEncoding('utf8');
    child.stdout.on('data', (text: string) => (output = (output + text).slice(-OUTPUT_KEPT)));
    child.on('error', (error) => {
      clearTimeout(timer);
      resolve({ failure: `it could not be started (${codeOf(error)})` });
    });
    child.on('close', (code, signal) => {
      clearTimeout(timer);
      if (code !== 0) resolve({ failure: `it ended with ${signal ?? `exit code ${code}`}` });
      else
        resolve(
          output.trim().split('\n').at(-1)?.trim().toLowerCase() === 'pass' ? 'pass' : 'deny',
        );
    });
  });
}

function killGroup(pid: number | undefined): void {
  try {
    if (pid !== undefined) process.kill(-pid, 'SIGKILL');
  } catch (error) {
    if (codeOf(error) !== 'ESRCH') throw error;
  }
}
