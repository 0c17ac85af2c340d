import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { GiteaApi } from './gitea-api.js';
import { GiteaUser } from './gitea-user.js';

/** All that Planlock's own account needs. */
export const BOT_SCOPES = ['write:repository', 'write:issue', 'read:user', 'read:organization'];

type Access = 'read' | 'write';

/** Sets a Gitea up, as its administrator. A `repo` is `owner/name`. */
export class GiteaAdmin extends GiteaApi {
  constructor(baseUrl: string, token: string) {
    super(baseUrl, `token ${token}`);
  }

  async createUser(
    name: string,
    { password = randomBytes(9).toString('hex'), scopes = ['all'] } = {},
  ): Promise<GiteaUser> {
    await this.call('POST', '/admin/users', {
      username: name,
      password,
      email: `${name}@example.test`,
      must_change_password: false,
    });
    const signedIn = new GiteaApi(this.baseUrl, `Basic ${btoa(`${name}:${password}`)}`);
    const reply = await signedIn.call('POST', `/users/${name}/tokens`, { name: 'local', scopes });
    const token = z.object({ sha1: z.string() }).parse(reply).sha1;
    return new GiteaUser(this.baseUrl, { name, password, token });
  }

  /** `redirectUri` is Planlock's address followed by `/auth/gitea/callback`. */
  async createOAuthApp(redirectUri: string): Promise<{ clientId: string; clientSecret: string }> {
    const reply = await this.call('POST', '/user/applications/oauth2', {
      name: 'Planlock',
      redirect_uris: [redirectUri],
      confidential_client: true,
    });
    const app = z.object({ client_id: z.string(), client_secret: z.string() }).parse(reply);
    return { clientId: app.client_id, clientSecret: app.client_secret };
  }

  async createOrg(name: string): Promise<void> {
    await this.call('POST', '/orgs', { username: name });
  }

  /** Makes an empty private repository whose default branch is `main`. */
  async createRepo(org: string, name: string): Promise<string> {
    await this.call('POST', `/orgs/${org}/repos`, { name, private: true, default_branch: 'main' });
    return `${org}/${name}`;
  }

  async addCollaborator(repo: string, user: string, permission: Access | 'admin'): Promise<void> {
    await this.call('PUT', `/repos/${repo}/collaborators/${user}`, { permission });
  }

  /** With `access`, the team has it on all the organisation's repositories; without, on none. */
  async createTeam(org: string, name: string, members: string[], access?: Access): Promise<void> {
    const units = ['repo.code', 'repo.issues', 'repo.pulls'];
    const reply = await this.call('POST', `/orgs/${org}/teams`, {
      name,
      includes_all_repositories: access !== undefined,
      units_map: Object.fromEntries(units.map((unit) => [unit, access ?? 'read'])),
    });
    const { id } = z.object({ id: z.number() }).parse(reply);
    for (const member of members) await this.call('PUT', `/teams/${id}/members/${member}`);
  }

  /** `pull_request` includes comments and reviews on pulls. */
  async addWebhook(repo: string, url: string, secret: string): Promise<void> {
    await this.call('POST', `/repos/${repo}/hooks`, {
      type: 'gitea',
      active: true,
      events: ['push', 'delete', 'pull_request'],
      config: { url, secret, content_type: 'json' },
    });
  }

  /** Writers can still push to the branch; the rule only holds back merges. */
  async protectBranch(
    repo: string,
    branch: string,
    { contexts = [], approvals = 0 }: { contexts?: string[]; approvals?: number },
  ): Promise<void> {
    await this.call('POST', `/repos/${repo}/branch_protections`, {
      rule_name: branch,
      enable_push: true,
      enable_status_check: contexts.length > 0,
      status_check_contexts: contexts,
      required_approvals: approvals,
      block_on_rejected_reviews: true,
    });
  }

  async dismissReview(repo: string, pull: number, review: number): Promise<void> {
    const path = `/repos/${repo}/pulls/${pull}/reviews/${review}/dismissals`;
    await this.call('POST', path, { message: 'Dismissed' });
  }
}
