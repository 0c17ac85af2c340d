import { createPrivateKey, type KeyObject } from 'node:crypto';
import { SignJWT } from 'jose';
import { LRUCache } from 'lru-cache';
import type { GithubAppSettings } from '#config/github-app-settings';
import { whenRefused } from '../common/failures.js';
import { splitRepo } from '../common/names.js';
import type { ForgeApp } from '../forge-app.js';
import { ForgeRefusedError, TokenRejectedError } from '../forge.js';
import { GithubClient, type Params, type Tokens } from './client.js';
import { redeliverMissed } from './deliveries.js';
import { installationReply, tokenReply } from './replies.js';

/** A token lasts an hour. The margin lets a long git fetch finish, and no clock need be right. */
const TOKEN_USE_MS = 45 * 60_000;
const MOST_TOKENS = 10_000;

interface KeptToken {
  token: Promise<string>;
  renewAt: number;
}

/** Signs in as a GitHub App, and keeps one installation token for each repository. */
export class GithubApp implements ForgeApp, Tokens {
  private slug: string | null;
  private readonly key: KeyObject;
  /** Signs as the App itself. */
  readonly client: GithubClient;
  /** By `owner/name`, or by `owner` for an organisation's teams. */
  private readonly tokens = new LRUCache<string, KeptToken>({ max: MOST_TOKENS });

  constructor(
    baseUrl: string,
    private readonly settings: GithubAppSettings,
    timeoutMs: number,
  ) {
    this.slug = settings.slug;
    this.key = createPrivateKey(settings.key);
    this.client = new GithubClient(baseUrl, { get: () => this.sign() }, timeoutMs);
  }

  /** GitHub's word replaces the setting before any request about a repository is made. */
  get botUser(): string {
    return `${this.slug ?? this.settings.id}[bot]`;
  }

  get(scope: Params): Promise<string> {
    const place = placeOf(scope);
    const kept = this.tokens.get(place);
    if (kept && Date.now() < kept.renewAt) return kept.token;
    const [, repo] = place.split('/');
    const limits = repo ? { repositories: [repo] } : { permissions: { members: 'read' } };
    const token = this.issue(place, limits);
    this.tokens.set(place, { token, renewAt: Date.now() + TOKEN_USE_MS });
    token.catch(() => this.drop(place, token));
    return token;
  }

  async discard(scope: Params, rejected: string): Promise<void> {
    const place = placeOf(scope);
    const kept = this.tokens.get(place)?.token;
    if (kept && (await kept) === rejected) this.drop(place, kept);
  }

  async issueModuleToken(repo: string): Promise<string | null> {
    const { moduleRepos } = this.settings;
    if (moduleRepos === null) return null;
    const own = splitRepo(repo).repo.toLowerCase();
    return this.issue(repo, {
      permissions: { contents: 'read' },
      ...(moduleRepos !== 'all' && { repositories: [...new Set([own, ...moduleRepos])] }),
    });
  }

  redeliverMissed(since: number, signal?: AbortSignal): Promise<number> {
    const { installationId } = this.settings;
    return redeliverMissed(this.client, { since, installationId }, signal).catch(explainRejection);
  }

  private drop(place: string, token: Promise<string>): void {
    if (this.tokens.peek(place)?.token === token) this.tokens.delete(place);
  }

  private async issue(place: string, limits: Params): Promise<string> {
    const params = { id: await this.findInstallation(place), ...limits };
    const route = 'POST /app/installations/{id}/access_tokens';
    return (await this.client.call(route, params, tokenReply).catch(explainRejection)).token;
  }

  /** Asked for every token, since installing the App again changes the id. */
  private async findInstallation(place: string): Promise<number> {
    const [route, params] = place.includes('/')
      ? ['GET /repos/{owner}/{repo}/installation', splitRepo(place)]
      : ['GET /orgs/{org}/installation', { org: place }];
    const found = await this.client
      .call(route, params, installationReply)
      .catch(whenRefused([404], null))
      .catch(explainRejection);
    if (!found) {
      throw new ForgeRefusedError(`The GitHub App is not installed on ${place}. Install it.`, 404);
    }
    const only = this.settings.installationId;
    if (only !== null && found.id !== only) {
      const message = `${place} belongs to installation ${found.id} of the GitHub App, not ${only}.`;
      throw new ForgeRefusedError(`${message} Correct or remove --gh-app-installation-id.`, 403);
    }
    this.slug = found.app_slug;
    return found.id;
  }

  /** Dated back and kept short of GitHub's ten minutes, in case the clocks differ. */
  private sign(): Promise<string> {
    const now = Math.floor(Date.now() / 1000);
    return new SignJWT({ iss: this.settings.id, iat: now - 60, exp: now + 8 * 60 })
      .setProtectedHeader({ alg: 'RS256', typ: 'JWT' })
      .sign(this.key);
  }
}

function placeOf({ org, owner, repo }: Params): string {
  if (typeof owner === 'string' && typeof repo === 'string')
    return `${owner}/${repo}`.toLowerCase();
  if (typeof org === 'string') return org.toLowerCase();
  throw new Error('A request of a GitHub App must name a repository or an organisation');
}

export function explainRejection(error: unknown): never {
  if (!(error instanceof TokenRejectedError)) throw error;
  throw new TokenRejectedError(
    "GitHub rejected the App's signature. Check --gh-app-id, the App's key and this machine's clock.",
  );
}
