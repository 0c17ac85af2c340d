import { readFile } from 'node:fs/promises';
import { credentialReferences } from '#config/repos/credentials';
import type { ServerSettings } from '#config/settings';
import { codeOf } from '#core/errors';
import { passedVariables } from '#worker/run/environment';
import { failure, listed, unchecked, warning, type Verdict } from '../finding.js';
import type { Resolve } from './held.js';
import { judgeCredentials } from './judge-credentials.js';

async function readReferences(
  { variables, files }: ReturnType<typeof credentialReferences>,
  env: NodeJS.ProcessEnv,
) {
  const faults = variables
    .filter((name) => !env[name])
    .map((name) =>
      failure(`A \`from_env\` names ${name}, which is not set.`, 'Set it for the server.'),
    );
  const contents = new Map<string, string>();
  for (const file of files) {
    const fault = await readFile(file, 'utf8').then(
      (content) => (content.trim() ? void contents.set(file, content) : 'it is empty'),
      (error: unknown) => codeOf(error) ?? 'unreadable',
    );
    const message = `A \`from_file\` names ${file}, which gives no value (${fault}).`;
    if (fault) faults.push(failure(message, "Put it there, readable by the server's user."));
  }
  return { faults, contents };
}

export async function checkCredentials(
  { repoConfig: config, embeddedWorkers, workerTokens, execution }: ServerSettings,
  repoIds: string[],
  ownEnv: NodeJS.ProcessEnv,
): Promise<Verdict[]> {
  const references = credentialReferences(config);
  // A variable or a file of the same name here says nothing of a remote worker's.
  const env = embeddedWorkers ? ownEnv : {};
  const here = embeddedWorkers ? references : { variables: [], files: [] };
  const { faults, contents } = await readReferences(here, env);
  const resolve: Resolve = (source) => {
    if ('value' in source) return source.value;
    return ('fromEnv' in source ? env[source.fromEnv] : contents.get(source.fromFile)) || null;
  };
  const { passEnv } = execution;
  const passed = passedVariables(env, passEnv, references.variables);
  const verdicts = [...faults, ...judgeCredentials({ config, repoIds, passed, resolve })];

  if (passEnv.length > 0) {
    const names = listed(Object.keys(passed)) || `whatever matches ${listed(passEnv)}`;
    const remedy = 'Move any credential among them to `rules[].credentials`.';
    verdicts.push(warning(`--pass-env gives both phases ${names}.`, remedy));
  }
  if (execution.sandbox === 'none' && here.variables.length + here.files.length > 0) {
    const message = "Without a sandbox, a plan can read the apply's credentials from the server.";
    verdicts.push(
      warning(message, 'Remove --sandbox=none, or run applies on workers of their own.'),
    );
  }
  const remote = (['plan', 'apply'] as const).filter((role) => workerTokens[role].length > 0);
  const sources = [...references.variables, ...references.files, ...passEnv];
  if (remote.length > 0 && sources.length > 0) {
    verdicts.push(
      unchecked(
        `Remote ${remote.join(' and ')} workers read ${listed(sources)} on their own machines, which cannot be seen from here.`,
        "Check there that each is set, and that no plan worker has an apply's.",
      ),
    );
  }
  return verdicts;
}
