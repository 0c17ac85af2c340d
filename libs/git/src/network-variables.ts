import { randomUUID } from 'node:crypto';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { rootCertificates } from 'node:tls';
import type { GitVariables } from './environment.js';

const PROXY_VARIABLE = /^(?:https?|all|no)_proxy$/i;

/** The process's proxies and certificate authorities, under the names that git reads. */
export async function networkVariables(gitDir: string): Promise<GitVariables> {
  const { env } = process;
  const variables: GitVariables = {};
  for (const [name, value] of Object.entries(env)) {
    if (value && PROXY_VARIABLE.test(name)) variables[name] = value;
  }
  const file =
    env.GIT_SSL_CAINFO ||
    (await writeNodeAuthorities(gitDir)) ||
    env.SSL_CERT_FILE ||
    env.CURL_CA_BUNDLE;
  const dir = env.GIT_SSL_CAPATH || env.SSL_CERT_DIR;
  if (file) variables.GIT_SSL_CAINFO = variables.GIT_PROXY_SSL_CAINFO = resolve(file);
  if (dir) variables.GIT_SSL_CAPATH = dir;
  return variables;
}

/** The one variable that makes Node.js trust a forge's API then serves for its git side too. */
async function writeNodeAuthorities(gitDir: string): Promise<string | undefined> {
  const { NODE_EXTRA_CA_CERTS: extra, SSL_CERT_FILE: system } = process.env;
  if (!extra) return undefined;
  // Node.js also goes on without a file that it cannot read, after a warning of its own.
  const added = await Promise.all(
    [extra, system].map(async (path) => (path ? readFile(path, 'utf8').catch(() => '') : '')),
  );
  const bundle = join(gitDir, 'authorities.pem');
  const draft = `${bundle}.${randomUUID()}`;
  await writeFile(draft, [...rootCertificates, ...added].join('\n'));
  await rename(draft, bundle);
  return bundle;
}
