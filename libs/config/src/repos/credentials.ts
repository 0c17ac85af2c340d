import { isAbsolute } from 'node:path';
import { IDENTITY_KINDS, RIVAL_VARIABLES, rivalsOf, type Identities } from '#core/identity';
import type { Credentials, CredentialSource, Phase } from '#core/workflow';
import type { ServerRepoConfig } from '../settings.js';
import type { YamlValue } from '../yaml/yaml-value.js';
import { readIdentities } from './identities.js';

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
  const field = phase.fields(['env', ...IDENTITY_KINDS]);
  const identities = readIdentities(field);
  for (const [name, value] of field('env').entries()) {
    const problem = rivalsOf(identities).includes(name)
      ? 'would be used in place of the identity beside it. Remove one of them'
      : envNameProblem(name);
    const source = problem === null ? readSource(value) : value.refuse(problem);
    if (source) env.push([name, source]);
  }
  return credentialsOf(env, identities);
}

/** Without identities it keeps the shape from which stored digests were made. */
function credentialsOf(env: [string, CredentialSource][], identities: Identities): Credentials {
  const hasAny = Object.keys(identities).length > 0;
  return { env: Object.fromEntries(env), ...(hasAny && { identities }) };
}

/** Per variable and per cloud the last wins, and a cloud's keys and its identity replace each other. */
export function mergeCredentials(all: Credentials[]): Credentials {
  let env: [string, CredentialSource][] = [];
  const identities: Identities = {};
  for (const next of all) {
    const rivals = rivalsOf(next.identities);
    env = [...env.filter(([name]) => !rivals.includes(name)), ...Object.entries(next.env)];
    for (const kind of IDENTITY_KINDS) {
      if (RIVAL_VARIABLES[kind].some((name) => name in next.env)) delete identities[kind];
    }
    Object.assign(identities, next.identities);
  }
  return credentialsOf(env, identities);
}

export function readCredentials(value: YamlValue): Record<Phase, Credentials> {
  const field = value.fields(['plan', 'apply']);
  return { plan: readPhase(field('plan')), apply: readPhase(field('apply')) };
}

function allCredentials(config: ServerRepoConfig): Credentials[] {
  return config.repos
    .flatMap((repo) => repo.rules)
    .flatMap(({ credentials }) => [credentials.plan, credentials.apply]);
}

export function allCredentialSources(config: ServerRepoConfig): CredentialSource[] {
  return allCredentials(config).flatMap(({ env }) => Object.values(env));
}

export function usesIdentities(config: ServerRepoConfig): boolean {
  return allCredentials(config).some(({ identities }) => identities !== undefined);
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
