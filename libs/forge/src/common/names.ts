import { z } from 'zod';
import { ForgeRefusedError, type GitRemote } from '../forge.js';

/** These end up in paths and in git's arguments, so they are checked wherever they come from. */
export const repoName = z.string().regex(/^\w[\w.-]{0,99}\/(?!\.\.?$)[\w.-]{1,100}$/);
export const fullSha = z.string().regex(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/);

export function splitRepo(name: string): { owner: string; repo: string } {
  if (!repoName.safeParse(name).success) throw invalid(name, 'repository name');
  const [owner = '', repo = ''] = name.split('/');
  return { owner, repo };
}

export function checkSha(sha: string): string {
  if (!fullSha.safeParse(sha).success) throw invalid(sha, 'full commit id');
  return sha;
}

/** Refuses the names that escaping cannot keep from changing a URL's path. */
export function checkName(name: string): string {
  if (/^\.{0,2}$/.test(name)) throw invalid(name, 'name');
  return name;
}

export function remoteOf(baseUrl: string, name: string, user: string, token: string): GitRemote {
  const { owner, repo } = splitRepo(name);
  return {
    url: `${baseUrl}/${owner}/${repo}.git`,
    authorization: `Basic ${Buffer.from(`${user}:${token}`).toString('base64')}`,
  };
}

function invalid(value: string, what: string): ForgeRefusedError {
  return new ForgeRefusedError(`${JSON.stringify(value)} is not a valid ${what}`, 400);
}
