import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { chooseSandbox } from './choose-sandbox.js';
import { BOT_SCOPES, type GiteaAdmin } from './gitea/gitea-admin.js';
import type { GiteaUser } from './gitea/gitea-user.js';
import { checkPort, startLocalGitea } from './gitea/local-gitea.js';
import type { LocalPlanlock } from './local-planlock.js';
import { readExample, REPO_CONFIG } from './package-files.js';
import type { Session } from './session.js';
import type { Tools } from './tools/ensure-tools.js';

/** Each is a branch, made from the directory of that name in examples/demo/pulls. */
export const CHANGES = {
  'tag-owner': 'Tag everything with its owner',
  'scale-app': 'Run four replicas of the app',
};

export type Change = keyof typeof CHANGES;

interface Cast {
  /** Writes the changes. */
  alice: GiteaUser;
  /** Reviews them. */
  bob: GiteaUser;
  bot: GiteaUser;
  /** `owner/name` */
  repo: string;
}

/** A Gitea with a repository, its people, and a Planlock that follows it. */
export interface Scene extends Cast {
  session: Session;
  planlock: LocalPlanlock;
  giteaUrl: string;
  planlockUrl: string;
}

export async function setScene(
  session: Session,
  planlock: LocalPlanlock,
  tools: Tools<'gitea' | 'tofu', 'bwrap'>,
): Promise<Scene> {
  const sandbox = await chooseSandbox(tools.path, session.dir);

  console.log('Starting Gitea...');
  const gitea = await startLocalGitea({ binary: tools.gitea, dir: join(session.dir, 'gitea') });
  session.adopt({ name: 'Gitea', ...gitea });
  const cast = await populate(gitea.admin);

  console.log(`Starting Planlock, with its log in ${planlock.logFile}`);
  const webhookSecret = randomBytes(16).toString('hex');
  // Signing in needs the address before the server starts.
  const port = await checkPort(0);
  const publicUrl = `http://127.0.0.1:${port}`;
  const app = await gitea.admin.createOAuthApp(`${publicUrl}/auth/gitea/callback`);
  await planlock.start({
    port: String(port),
    'atlantis-url': publicUrl,
    'gitea-oauth-client-id': app.clientId,
    'gitea-oauth-client-secret': app.clientSecret,
    'web-admins': cast.bob.name,
    'web-auditors': cast.bob.name,
    'gitea-base-url': gitea.baseUrl,
    'gitea-user': cast.bot.name,
    'gitea-token': cast.bot.token,
    'gitea-webhook-secret': webhookSecret,
    'repo-allowlist': `127.0.0.1/${cast.repo}`,
    'repo-config': REPO_CONFIG,
    'default-tf-distribution': 'opentofu',
    'tf-download': 'false',
    'provider-mirror': tools.providerMirror,
    sandbox,
  });
  session.adopt(planlock);
  const planlockUrl = await session.waitFor('Planlock to start', () => planlock.url());
  await gitea.admin.addWebhook(cast.repo, `${planlockUrl}/events`, webhookSecret);
  return { ...cast, session, planlock, giteaUrl: gitea.baseUrl, planlockUrl };
}

async function populate(admin: GiteaAdmin): Promise<Cast> {
  const alice = await admin.createUser('alice');
  const bob = await admin.createUser('bob');
  const bot = await admin.createUser('planlock-bot', { scopes: BOT_SCOPES });
  await admin.createOrg('acme');
  const repo = await admin.createRepo('acme', 'infra');
  for (const { name } of [alice, bob, bot]) await admin.addCollaborator(repo, name, 'write');

  const message = 'Describe the network, the database, the app and its alerts';
  await alice.commitFiles(repo, {
    branch: 'main',
    message,
    files: await readExample('repository'),
  });
  for (const [branch, title] of Object.entries(CHANGES)) {
    const files = await readExample(join('pulls', branch));
    await alice.commitFiles(repo, { branch, from: 'main', message: title, files });
  }
  await admin.protectBranch(repo, 'main', { contexts: ['atlantis/apply'] });
  return { alice, bob, bot, repo };
}
