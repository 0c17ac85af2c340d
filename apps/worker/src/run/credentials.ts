import { readFile } from 'node:fs/promises';
import { codeOf, UserError } from '#core/errors';
import type { CredentialSource, Credentials } from '#core/workflow';
import { looksLikeLabel } from '#review/secret-names';

export async function resolveCredentials(
  credentials: Credentials,
  workerEnv: NodeJS.ProcessEnv,
): Promise<Record<string, string>> {
  const resolved: Record<string, string> = {};
  for (const [name, source] of Object.entries(credentials.env)) {
    resolved[name] = await resolve(name, source, workerEnv);
  }
  return resolved;
}

/** All of them, but for a region or user name that the config spells out. */
export function secretsAmong(credentials: Credentials, values: Record<string, string>): string[] {
  return Object.entries(credentials.env)
    .filter(([name, source]) => !('value' in source && looksLikeLabel(name)))
    .flatMap(([name]) => values[name] ?? []);
}

async function resolve(name: string, source: CredentialSource, workerEnv: NodeJS.ProcessEnv) {
  if ('value' in source) return source.value;
  if ('fromEnv' in source) {
    const value = workerEnv[source.fromEnv];
    if (value) return value;
    throw new UserError(
      `The credential ${name} comes from the variable ${source.fromEnv}, which is not set ` +
        'where the worker runs. Set it and restart Planlock.',
    );
  }
  const content = await readFile(source.fromFile, 'utf8').catch((error: unknown) => {
    throw new UserError(
      `The credential ${name} comes from the file ${source.fromFile}, which the worker cannot ` +
        `read (${codeOf(error)}). Create it, or correct from_file in the server's repo config.`,
    );
  });
  return content.replace(/\r?\n$/, '');
}
