import type { ForgeSettings } from '#config/settings';
import type { Budget } from '../budget.js';
import { whenRefused } from '../common/failures.js';
import { checkName, splitRepo } from '../common/names.js';
import { identityReply } from '../common/replies.js';
import type { ForgeUsers, OAuthServer, RepoAccess } from '../forge-users.js';
import { connectBot } from './bot.js';
import { fixedToken, GithubClient } from './client.js';
import { permissionReply } from './replies.js';

const ACCESS: Record<string, RepoAccess> = { admin: 'write', write: 'write', read: 'read' };

export class GithubUsers implements ForgeUsers {
  readonly host: string;
  readonly oauth: OAuthServer;
  private readonly bot: GithubClient;

  constructor(
    private readonly settings: ForgeSettings,
    private readonly timeoutMs: number,
    budget?: Budget,
  ) {
    const issuer = `${settings.baseUrl}/login/oauth`;
    this.host = new URL(settings.baseUrl).hostname;
    this.bot = connectBot(settings, timeoutMs, budget).client;
    this.oauth = {
      id: 'github',
      label: 'GitHub',
      issuer,
      authorizationUrl: `${issuer}/authorize`,
      tokenUrl: `${issuer}/access_token`,
      scopes: [],
    };
  }

  identify(token: string) {
    const client = new GithubClient(this.settings.baseUrl, fixedToken(token), this.timeoutMs);
    return client.call('GET /user', {}, identityReply);
  }

  /** The only scope that shows private repositories also writes to them, so it is not asked for. */
  async ownAccess(): Promise<null> {
    return null;
  }

  async provenAccess(repo: string, login: string): Promise<RepoAccess> {
    const params = { ...splitRepo(repo), user: checkName(login) };
    const reply = await this.bot
      .call('GET /repos/{owner}/{repo}/collaborators/{user}/permission', params, permissionReply)
      .catch(whenRefused([404], null));
    return (reply && ACCESS[reply.permission]) ?? 'none';
  }
}
