import { inlineCode } from '#core/comment/inline-code';
import { readAllowedCommands } from './flags/allowed-commands.js';
import { readCommentRules } from './flags/read-comment-rules.js';
import { readEngineSettings } from './flags/read-engines.js';
import { readExecution } from './flags/execution-settings.js';
import { type Environment, warnOfUnknownVariables } from './flags/flag-sources.js';
import { SERVER_FLAGS } from './flags/flag-table.js';
import { FlagValues } from './flags/flag-values.js';
import { readForges } from './flags/forge-settings.js';
import { readIdentityIssuer } from './flags/identity-settings.js';
import { switchPolicies } from './flags/policy-settings.js';
import { readConversation } from './flags/read-conversation.js';
import { readHttp } from './flags/read-http.js';
import { readRepoFlags } from './flags/read-repo-flags.js';
import { readSignIn } from './flags/read-sign-in.js';
import { readStorage } from './flags/storage-settings.js';
import { readTimes } from './flags/time-settings.js';
import { readWorkerAccess } from './flags/worker-access.js';
import { Problems } from './problems.js';
import { repoIdProblem, withoutLogin } from './repo-allowlist.js';
import { credentialReferences } from './repos/credentials.js';
import { readRepoConfig } from './repos/repo-config.js';
import {
  LOG_LEVELS,
  type ServerRepoConfig,
  type ServerSettings,
  type StorageSettings,
} from './settings.js';
import { warnOfUnserved } from './unserved.js';

type GivenFlags = Record<string, string | boolean>;

function readAllowlist(values: FlagValues): string[] {
  const entries = values.list('repo-allowlist');
  if (entries.every((entry) => entry.startsWith('!'))) {
    values.refuse('repo-allowlist', 'must name what to serve, such as `github.com/acme/*`.');
  }
  for (const entry of entries) {
    const problem = repoIdProblem(entry.replace(/^!/, ''));
    const shown = inlineCode(withoutLogin(entry));
    if (problem !== null) values.refuse('repo-allowlist', `entry ${shown} ${problem}.`);
  }
  return entries;
}

async function loadRepoConfig(values: FlagValues): Promise<ServerRepoConfig> {
  if (values.isGiven('repo-config-json')) {
    if (values.isGiven('repo-config')) {
      values.refuse('repo-config', 'and `--repo-config-json`: give only one.');
    }
    return readRepoConfig(values.text('repo-config-json'), '--repo-config-json', values.problems);
  }
  const file = await values.file('repo-config');
  return file ? readRepoConfig(file.text, file.path, values.problems) : { repos: [] };
}

function readExecutableName(values: FlagValues): string {
  const name = values.text('executable-name');
  if (!/^[\w./@!-]+$/.test(name)) values.refuse('executable-name', 'must be one plain word.');
  return name;
}

function warnOfUnsetCredentials(env: Environment, reservedEnv: string[], problems: Problems): void {
  for (const variable of reservedEnv.filter((name) => env[name] === undefined)) {
    problems.warn(variable, 'A `from_env` names this, but it is not set. Its runs will fail.');
  }
}

/** `given` is the command line, keyed by flag name. Throws one `UserError` for all problems. */
export async function loadServerSettings(
  given: GivenFlags,
  env: Environment,
): Promise<{ settings: ServerSettings; warnings: string[] }> {
  const problems = new Problems();
  const values = await FlagValues.collect(given, env, problems);
  values.reportUnimplemented();
  values.warnOfAllBut(SERVER_FLAGS, 'is for `planlock worker`, and has no effect here');
  const storage = readStorage(values);
  const repoConfig = {
    ...switchPolicies(values, await loadRepoConfig(values)),
    flags: readRepoFlags(values),
  };
  const forges = await readForges(values);
  const publicUrl = values.isGiven('atlantis-url') ? values.url('atlantis-url') : null;
  const settings: ServerSettings = {
    host: values.text('host') || null,
    port: values.integer('port', 0, 65_535),
    publicUrl,
    identityIssuer: readIdentityIssuer(values, publicUrl, repoConfig),
    logLevel: values.oneOf('log-level', LOG_LEVELS),
    apiSecret: values.text('api-secret') || null,
    storage,
    execution: await readExecution(values, storage, repoConfig),
    ...readWorkerAccess(values),
    forges,
    signIn: readSignIn(values, forges),
    http: await readHttp(values, forges, repoConfig),
    repoAllowlist: readAllowlist(values),
    repoConfig,
    executableName: readExecutableName(values),
    statusName: values.text('vcs-status-name'),
    allowedCommands: readAllowedCommands(values),
    commentRules: readCommentRules(values),
    quietPolicyChecks: values.boolean('quiet-policy-checks'),
    conversation: readConversation(values),
    allowForkPulls: values.boolean('allow-fork-prs'),
    failOnPreHookError: values.boolean('fail-on-pre-workflow-hook-error'),
    allowDraftPulls: values.boolean('allow-draft-prs'),
    autoplan: !values.boolean('disable-autoplan'),
    autoplanModules: values.boolean('autoplan-modules'),
    checkoutStrategy: values.oneOf('checkout-strategy', ['merge', 'branch']),
    ...(await readEngineSettings(values, storage.dataDir, forges)),
    ...readTimes(values),
  };
  const reservedEnv = credentialReferences(repoConfig).variables;
  warnOfUnknownVariables(env, reservedEnv, problems);
  // Remote workers read their own variables.
  if (settings.embeddedWorkers) warnOfUnsetCredentials(env, reservedEnv, problems);
  warnOfUnserved(settings, problems);
  problems.throwIfAny();
  return { settings, warnings: problems.warnings };
}

/** Finds the data as the server would, from the same variables and `--config` file. */
export async function loadStorageSettings(
  given: GivenFlags,
  env: Environment,
): Promise<StorageSettings> {
  const problems = new Problems();
  const storage = readStorage(await FlagValues.collect(given, env, problems));
  problems.throwIfAny();
  return storage;
}
