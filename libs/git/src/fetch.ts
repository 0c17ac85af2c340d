import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { UnavailableError, UserError } from '#core/errors';
import type { GitConfig } from './environment.js';
import { GitError } from './git-command.js';
import { networkVariables } from './network-variables.js';
import type { Repository } from './repository.js';

export interface Remote {
  url: string;
  /** The value of the `Authorization` header. */
  authorization: string;
}

export class CommitMissingError extends UserError {
  constructor(readonly shas: string[]) {
    super(`The repository does not have commit ${shas.join(' or ')}. Push it again.`);
  }
}

/** It may still pass, as when the token is given access. */
export class FetchRefusedError extends UnavailableError {}

const NO_SUCH_COMMIT = /not our ref|unadvertised object|no such remote ref|find remote ref/;
const REFUSED = /could not read Username|Authentication failed|error: 40[13]|' not found/;
const ABANDONED_AFTER_MS = 60 * 60_000;

/** Brings the commits' objects in, and writes no ref. */
export async function fetchObjects(
  repository: Repository,
  remote: Remote,
  shas: string[],
  stallSeconds: number,
): Promise<void> {
  if (/^[a-z]+:\/\/[^/]*@/i.test(remote.url) || /[\0\r\n]/.test(remote.authorization)) {
    throw new Error('Credentials belong in the authorization value, on one line.');
  }
  await removeAbandonedPacks(repository);
  const config: GitConfig = {
    'protocol.version': '2',
    // Git would send the header on to wherever a redirect leads.
    'http.followRedirects': 'false',
    'http.extraHeader': remote.authorization && `Authorization: ${remote.authorization}`,
    'http.lowSpeedLimit': '1',
    'http.lowSpeedTime': String(stallSeconds),
  };
  const variables = {
    ...(await networkVariables(repository.gitDir)),
    GIT_ALLOW_PROTOCOL: 'https:http:file',
  };
  // Progress keeps a remote that is busy packing from looking stalled.
  const options = ['--progress', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
  const args = ['fetch', ...options, '--', remote.url, ...shas];
  try {
    await buffer(repository.stream(args, { variables, config }));
  } catch (error) {
    throw error instanceof GitError ? explain(error.stderr, remote, shas) : error;
  }
}

function explain(stderr: string, remote: Remote, shas: string[]): Error {
  if (NO_SUCH_COMMIT.test(stderr)) {
    const named = shas.filter((sha) => stderr.includes(sha));
    return new CommitMissingError(named.length > 0 ? named : shas);
  }
  if (REFUSED.test(stderr)) {
    const remedy = 'Check that the token can read the repository.';
    return new FetchRefusedError(`Cannot fetch from ${remote.url}: access was refused. ${remedy}`);
  }
  // Other lines are the remote's own words, and may echo the request in any form.
  const complaints = stderr.split(/[\r\n]/).filter((line) => /^(?:fatal|error): /.test(line));
  const reason = withoutSecrets(complaints.join(' '), remote.authorization) || 'git was stopped.';
  return new UnavailableError(`Cannot fetch from ${remote.url}: ${reason}`);
}

function withoutSecrets(text: string, authorization: string): string {
  const credential = authorization.split(' ').at(-1) ?? '';
  const basic = /^basic /i.test(authorization) ? Buffer.from(credential, 'base64').toString() : '';
  return [credential, basic.slice(basic.indexOf(':') + 1)]
    .filter(Boolean)
    .reduce((rest, secret) => rest.replaceAll(secret, '***'), text);
}

/** Those of a fetch or a repack that was killed. */
async function removeAbandonedPacks(repository: Repository): Promise<void> {
  const dir = join(repository.gitDir, 'objects', 'pack');
  for (const name of await readdir(dir).catch(() => [])) {
    if (!/^(?:tmp_|\.tmp-)/.test(name)) continue;
    const stats = await stat(join(dir, name)).catch(() => null);
    if (stats && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS) {
      await rm(join(dir, name), { force: true });
    }
  }
}
