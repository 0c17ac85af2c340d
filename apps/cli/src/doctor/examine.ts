import { loadServerSettings } from '#config/load-settings';
import { credentialReferences } from '#config/repos/credentials';
import type { ServerSettings } from '#config/settings';
import { UserError } from '#core/errors';
import { checkCredentials } from './credentials/check-credentials.js';
import { failure, orElse, splitRemedy, warning } from './finding.js';
import type { CheckName, Finding, Verdict } from './finding.js';
import { checkForges } from './forge/check-forges.js';
import { chooseRepositories } from './forge/choose-repositories.js';
import { hideSecrets, secretsOf } from './hide-secrets.js';
import { checkEngines, checkGit, checkSandbox, judgeWorkers } from './machine-checks.js';
import { Records } from './records.js';
import { runCheck } from './run-check.js';
import { checkArtifacts, checkRedis } from './store-checks.js';
import { checkDatabase, checkKey } from './stored-data-checks.js';

export interface Examination {
  env: NodeJS.ProcessEnv;
  /** If any are named, only these are checked. */
  repos: string[];
  timeoutMs: number;
}

const ofConfig = (verdict: Verdict): Finding => ({ check: 'config', subject: null, ...verdict });

/** `given` is the server's command line, keyed by flag name. */
export async function examine(
  given: Record<string, string | boolean>,
  examination: Examination,
): Promise<Finding[]> {
  const loaded = await loadServerSettings(given, examination.env).catch((error: unknown) => {
    if (error instanceof UserError) return error;
    throw error;
  });
  if (loaded instanceof UserError) {
    const remedy = 'Correct that: the server would not start, and nothing else can be checked.';
    return [ofConfig(failure(loaded.message, remedy))];
  }
  const { settings, warnings } = loaded;
  // A variable that is not set is a failure of the credentials.
  const { variables } = credentialReferences(settings.repoConfig);
  const doubts = warnings
    .filter((text) => !variables.some((name) => text.startsWith(`${name}:`)))
    .map((text) => warning(...splitRemedy(text, 'Remove or correct it.')));
  const records = new Records(settings.storage, examination.timeoutMs);
  const findings = [
    ...orElse(doubts, 'The flags and the repo config are valid.').map(ofConfig),
    ...(await runChecks(settings, records, examination)),
  ];
  await records.close();
  return hideSecrets(findings, secretsOf(settings, examination.env));
}

async function runChecks(settings: ServerSettings, records: Records, asked: Examination) {
  const { env, timeoutMs } = asked;
  const { storage, redisUrl, workerTokens } = settings;
  const run = (check: CheckName, work: () => Promise<Verdict[]>, remedyIfDown?: string) =>
    runCheck({ check, subject: null, timeoutMs, remedyIfDown }, work);
  // Their time starts once the database has answered or failed, which has a limit of its own.
  const later: typeof run = (...args) => records.settled().then(() => run(...args));
  const chosen = records
    .read((data) => data.listRepositories())
    .catch(() => null)
    .then((heardFrom) => chooseRepositories(settings, asked.repos, heardFrom ?? []));
  const hasRemoteWorkers = workerTokens.plan.length + workerTokens.apply.length > 0;
  const readWorkers = async () =>
    judgeWorkers(settings, (await records.read((data) => data.listNodes())) ?? [], Date.now());

  const results = await Promise.all([
    run('git', checkGit),
    run('engines', () => checkEngines(settings)),
    run('sandbox', () => checkSandbox(settings, env)),
    run(
      'database',
      () => checkDatabase(storage, records),
      "Check --database-url or --data-dir, and run this as the server's user.",
    ),
    redisUrl === null
      ? []
      : run('redis', () => checkRedis(redisUrl), 'Check that Redis is running, and --redis-url.'),
    later(
      'artifacts',
      () => checkArtifacts(storage, records),
      'Check --artifact-store and --artifact-endpoint, and that this user can reach and write the store.',
    ),
    later('key', () => checkKey(storage, records)),
    hasRemoteWorkers ? later('workers', readWorkers) : [],
    chosen.then(({ ids }) => run('credentials', () => checkCredentials(settings, ids, env))),
    chosen.then(({ verdicts }) => run('repositories', async () => verdicts)),
    chosen.then(({ ids }) => checkForges(settings, ids, records, timeoutMs)),
  ]);
  return results.flat();
}
