import { z } from 'zod';
import type { ForgeSettings } from '#config/settings';
import type { Budget } from '../budget.js';
import { whenRefused } from '../common/failures.js';
import { identityReply } from '../common/replies.js';
import type { ForgeUsers, OAuthServer, RepoAccess } from '../forge-users.js';
import { canWrite } from './access.js';
import { GiteaClient, repoPath } from './client.js';

const repoReply = z.object({ permissions: z.object({ pull: z.boolean(), push: z.boolean() }) });

export class GiteaUsers implements ForgeUsers {
  readonly host: string;
  readonly oauth: OAuthServer;
  private readonly bot: GiteaClient;

  constructor(
    private readonly settings: ForgeSettings,
    private readonly timeoutMs: number,
    budget?: Budget,
  ) {
    const { baseUrl } = settings;
    this.host = new URL(baseUrl).hostname;
    this.bot = new GiteaClient(settings, timeoutMs, budget);
    this.oauth = {
      id: 'gitea',
      label: 'Gitea',
      issuer: baseUrl,
      authorizationUrl: `${baseUrl}/login/oauth/authorize`,
      tokenUrl: `${baseUrl}/login/oauth/access_token`,
      // A token that names no such scope may do everything.
      scopes: ['read:user', 'read:repository'],
    };
  }

  identify(token: string) {
    return this.clientWith(token).get('/user', identityReply);
  }

  async ownAccess(repo: string, token: string): Promise<RepoAccess> {
    const { permissions } = await this.clientWith(token).get(repoPath(repo), repoReply);
    if (permissions.push) return 'write';
    return permissions.pull ? 'read' : 'none';
  }

  async provenAccess(repo: string, login: string): Promise<RepoAccess> {
    const { bot } = this;
    const writes = await canWrite(bot, repo, login);
    // Only someone who may at least read the pulls leaves it in doubt.
    if (writes !== false) return writes ? 'write' : 'read';
    return bot
      .get(repoPath(repo, 'collaborators', login), z.unknown())
      .then(() => 'read' as const, whenRefused([404, 422], 'none'));
  }

  /** Outside the budget: a user's limit is not the bot's. */
  private clientWith(token: string): GiteaClient {
    return new GiteaClient({ ...this.settings, token }, this.timeoutMs);
  }
}
