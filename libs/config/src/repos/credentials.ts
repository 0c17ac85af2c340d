import { isAbsolute } from 'node:path';
import type { Credentials, CredentialSource, Phase } from '#core/workflow';
import type { ServerRepoConfig } from '../settings.js';
import { unimplementedTable } from '../unimplemented.js';
import type { YamlValue } from '../yaml/yaml-value.js';

const LATER_KINDS = unimplementedTable([
  ['aws gcp azure oidc', { remedy: 'Pass the credentials through `env`.' }],
]);

export function envNameProblem(name: string): string | null {
  // Hyphens occur in `TF_VAR_` and `TF_TOKEN_` names.
  return /^[A-Za-z_][\w-]*$/.test(name) ? null : 'is not the name of an environment variable';
}

function readSource(source: YamlValue): CredentialSource | undefined {
  if (source.shape !== 'map') {
    const value = source.required('{ from_env: NAME }').text();
    return value === undefined ? undefined : { value };
  }
  const field = source.fields(['from_env', 'from_file']);
  if ((field('from_env').shape === 'absent') === (field('from_file').shape === 'absent')) {
    return source.refuse('needs either `from_env` or `from_file`');
  }
  const fromEnv = field('from_env').checked(envNameProblem);
  if (fromEnv !== undefined) return { fromEnv };
  const fromFile = field('from_file').checked((path) =>
    isAbsolute(path) ? null : 'must be an absolute path',
  );
  return fromFile === undefined ? undefined : { fromFile };
}

function readPhase(phase: YamlValue): Credentials {
  const env: [string, CredentialSource][] = [];
  for (const [name, value] of phase.fields(['env'], LATER_KINDS)('env').entries()) {
    const problem = envNameProblem(name);
    const source = problem === null ? readSource(value) : value.refuse(problem);
    if (source) env.push([name, source]);
  }
  return { env: Object.fromEntries(env) };
}

export function readCredentials(value: YamlValue): Record<Phase, Credentials> {
  const field = value.fields(['plan', 'apply']);
  return { plan: readPhase(field('plan')), apply: readPhase(field('apply')) };
}

export function allCredentialSources(config: ServerRepoConfig): CredentialSource[] {
  return config.repos
    .flatMap((repo) => repo.rules)
    .flatMap(({ credentials }) => [credentials.plan, credentials.apply])
    .flatMap(({ env }) => Object.values(env));
}

/** The variables and files that any rule takes a credential from. */
export function credentialReferences(config: ServerRepoConfig) {
  const sources = allCredentialSources(config);
  return {
    variables: [
      ...new Set(sources.flatMap((source) => ('fromEnv' in source ? source.fromEnv : []))),
    ],
    files: [...new Set(sources.flatMap((source) => ('fromFile' in source ? source.fromFile : [])))],
  };
}
