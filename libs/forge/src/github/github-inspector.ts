import { z } from 'zod';
import type { ForgeSettings } from '#config/settings';
import { whenRefused } from '../common/failures.js';
import { splitRepo } from '../common/names.js';
import { positiveId } from '../common/replies.js';
import { ForgeRefusedError } from '../forge.js';
import type { AccessFacts, AccountFacts, ForgeInspector, Grant, Needs } from '../inspector.js';
import { connectBot } from './bot.js';
import type { GithubClient } from './client.js';
import { explainRejection } from './github-app.js';
import { hasMergeQueue, inspectBranch } from './inspect-branch.js';
import { readAppHook, readOwnHooks } from './inspect-hooks.js';
import { inspectToken, type TokenFacts } from './inspect-token.js';
import * as needed from './permissions.js';
import { REPO } from './routes.js';

/** A read that each permission of a fine-grained token allows. */
const PROBES: Record<string, string> = {
  metadata: `${REPO}/rules/branches/{branch}`,
  contents: `${REPO}/branches/{branch}`,
  pull_requests: `${REPO}/pulls`,
  statuses: `${REPO}/commits/{branch}/statuses`,
  actions: `${REPO}/actions/workflows`,
  checks: `${REPO}/commits/{branch}/check-runs`,
};

const permissions = z.record(z.string(), z.string());
const appReply = z.object({ id: positiveId, permissions });
const installationReply = z.object({
  app_id: positiveId,
  permissions,
  events: z.array(z.string()),
  suspended_at: z.string().nullable(),
});
const repoReply = z.object({
  id: positiveId,
  default_branch: z.string(),
  archived: z.boolean(),
  has_issues: z.boolean(),
  owner: z.object({ type: z.string() }),
  permissions: z.object({ push: z.boolean(), admin: z.boolean() }).optional(),
});

export class GithubInspector implements ForgeInspector {
  private readonly client: GithubClient;
  private readonly asApp: GithubClient | undefined;
  private token: Promise<TokenFacts> | undefined;

  constructor(
    private readonly settings: ForgeSettings,
    private readonly timeoutMs: number,
  ) {
    const bot = connectBot(settings, timeoutMs);
    this.client = bot.client;
    this.asApp = bot.app?.client;
  }

  async readAccount(needs: Needs): Promise<AccountFacts> {
    if (this.asApp) {
      const app = await this.asApp.call('GET /app', {}, appReply).catch(explainRejection);
      const grants = needed.appGrants(needs, app.permissions);
      const howToGrant =
        "Add it in the App's settings, and accept the change in each installation.";
      return { login: null, expiresAt: 'never', grants, howToGrant };
    }
    const { scopes, ...token } = await this.readToken();
    // Those of a fine-grained token are tried on each repository.
    const grants = scopes ? needed.classicGrants(needs, scopes) : [];
    return { ...token, grants, howToGrant: "Add the scope in the bot's developer settings." };
  }

  async readAccess(repo: string, needs: Needs): Promise<AccessFacts> {
    const installation = await this.readInstallation(repo);
    if (installation?.suspended_at) {
      throw new ForgeRefusedError("The App's installation is suspended. Unsuspend it.", 403);
    }
    const reply = await this.readRepo(repo);
    const facts = { defaultBranch: reply.default_branch, isArchived: reply.archived };
    const issues = needs.issues
      ? [{ name: 'the Issues feature', purpose: 'drift issues', held: reply.has_issues }]
      : [];
    if (installation) {
      const hasQueue = await hasMergeQueue(this.client, repo, facts.defaultBranch);
      const grants = [...needed.appGrants(needs, installation.permissions, hasQueue), ...issues];
      const howToGrant = "Add it to the App, and accept the change in the installation's settings.";
      return { ...facts, grants, howToGrant };
    }
    const { scopes, login } = await this.readToken();
    const role = {
      name: 'write access',
      purpose: 'statuses',
      held: login === null ? null : (reply.permissions?.push ?? null),
    };
    return {
      ...facts,
      grants: [
        role,
        ...issues,
        ...(scopes ? [] : await this.probe(repo, facts.defaultBranch, needs)),
      ],
      howToGrant: "Give it to the bot in the repository's settings, or to its fine-grained token.",
    };
  }

  async readHooks(repo: string, isOurs: (url: string) => boolean) {
    const { id: repoId, owner, default_branch } = await this.readRepo(repo);
    const hasQueue = await hasMergeQueue(this.client, repo, default_branch);
    const asked = { repo, repoId, isOfOrg: owner.type === 'Organization', hasQueue, isOurs };
    const installation = await this.readInstallation(repo);
    return this.asApp && installation
      ? readAppHook(this.asApp, asked, installation.events)
      : readOwnHooks(this.client, asked);
  }

  async readBranch(repo: string, branch: string, status: string) {
    const bot = {
      user: this.settings.user,
      appId: (await this.readInstallation(repo))?.app_id ?? null,
      isAdmin: (await this.readRepo(repo)).permissions?.admin ?? false,
    };
    return inspectBranch(this.client, { repo, branch, status }, bot);
  }

  private readToken() {
    return (this.token ??= inspectToken(this.settings, this.timeoutMs));
  }

  private readRepo(repo: string) {
    return this.client.call(`GET ${REPO}`, splitRepo(repo), repoReply);
  }

  /** Null with a token. Where the App is not installed, the next request says so. */
  private async readInstallation(repo: string) {
    const reply = await this.asApp
      ?.call(`GET ${REPO}/installation`, splitRepo(repo), installationReply)
      .catch(whenRefused([404], null))
      .catch(explainRejection);
    return reply ?? null;
  }

  /** A read that is refused shows that a permission is missing. Only a write would prove `write`. */
  private async probe(repo: string, branch: string, needs: Needs): Promise<Grant[]> {
    const grants: Grant[] = [];
    for (const permission of needed.permissionsFor(needs, false)) {
      const path = PROBES[permission.key];
      const params = { ...splitRepo(repo), ...(path?.includes('{branch}') && { branch }) };
      const reads = path
        ? await this.client
            .call(`GET ${path}`, params, z.unknown())
            .then(() => true, whenRefused([403], false))
            .catch(whenRefused([404], null))
        : null;
      grants.push(
        needed.toGrant(permission, reads && permission.access === 'write' ? null : reads),
      );
    }
    return grants;
  }
}
