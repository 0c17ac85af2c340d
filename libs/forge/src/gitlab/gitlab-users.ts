import type { ForgeSettings } from '#config/settings';
import type { Budget } from '../budget.js';
import type { ForgeUsers, OAuthServer } from '../forge-users.js';
import { accessOf } from './access.js';
import { GitlabClient } from './client.js';
import { userReply } from './replies.js';

export class GitlabUsers implements ForgeUsers {
  readonly host: string;
  readonly oauth: OAuthServer;
  private readonly bot: GitlabClient;

  constructor(
    private readonly settings: ForgeSettings,
    private readonly timeoutMs: number,
    budget?: Budget,
  ) {
    const { baseUrl } = settings;
    this.host = new URL(baseUrl).hostname;
    this.bot = new GitlabClient(settings, timeoutMs, budget);
    this.oauth = {
      id: 'gitlab',
      label: 'GitLab',
      issuer: baseUrl,
      authorizationUrl: `${baseUrl}/oauth/authorize`,
      tokenUrl: `${baseUrl}/oauth/token`,
      scopes: ['read_user'],
    };
  }

  async identify(token: string) {
    const client = new GitlabClient({ ...this.settings, token }, this.timeoutMs);
    const { id, username } = await client.call('a user', userReply, (api) =>
      api.users.showCurrentUser(),
    );
    return { id, login: username };
  }

  /** The scope that shows projects also shows their CI variables, so it is not asked for. */
  async ownAccess(): Promise<null> {
    return null;
  }

  provenAccess(repo: string, login: string) {
    return accessOf(this.bot, repo, login);
  }
}
