import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { ForgeUser } from '#config/sign-in-settings';
import { messageOf, UnavailableError } from '#core/errors';
import { createForgeUsers } from '#forge/create-forge';
import { ForgeRefusedError } from '#forge/forge';
import type { ForgeUsers, RepoAccess } from '#forge/forge-users';
import { ForgeBudget } from '../budget/forge-budget.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Account } from './auth.entities.js';
import { ForgeGrants, GrantEndedError } from './forge-grants.js';

const CACHE = { max: 50_000, ttl: 60_000 };
const CALLS_AT_ONCE = 8;

/** What the forges say that people may do. */
@Injectable()
export class ForgeAccess {
  readonly forges: ForgeUsers[];
  private readonly accesses = new LRUCache<string, Promise<RepoAccess>>(CACHE);
  private readonly confirmations = new LRUCache<string, Promise<boolean>>(CACHE);
  private readonly limit = pLimit(CALLS_AT_ONCE);

  constructor(
    private readonly grants: ForgeGrants,
    budget: ForgeBudget,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {
    this.forges = runtime.settings.forges.map((settings) =>
      createForgeUsers(settings, undefined, budget),
    );
  }

  async of(account: Account, user: ForgeUser, repoId: string, fresh: boolean): Promise<RepoAccess> {
    // Someone renamed since signing in could approve their own pull under the old name.
    if (fresh && !(await this.confirm(account, true))) return 'none';
    const key = `${keyOf(account)} ${repoId}`;
    return this.ask(this.accesses, key, fresh, 'none', async () => {
      const forge = this.forgeAt(user.host);
      const repo = repoId.slice(user.host.length + 1);
      const own =
        account.identity.via === 'forge'
          ? await this.grants.use(account.id, forge, (token) => forge.ownAccess(repo, token))
          : null;
      return own ?? forge.provenAccess(repo, user.login);
    });
  }

  /** Whether the forge still takes a user's token, and knows them by the same name. */
  async confirm(account: Account, fresh = false): Promise<boolean> {
    const { identity } = account;
    if (identity.via !== 'forge') return true;
    return this.ask(this.confirmations, keyOf(account), fresh, false, async () => {
      const forge = this.forgeAt(identity.host);
      const { login } = await this.grants.use(account.id, forge, (token) => forge.identify(token));
      return login === identity.login || this.grants.end(account.id);
    });
  }

  private ask<T>(
    cache: LRUCache<string, Promise<T>>,
    key: string,
    fresh: boolean,
    refused: T,
    question: () => Promise<T>,
  ): Promise<T> {
    const known = fresh ? undefined : cache.get(key);
    if (known) return known;
    const answer = this.limit(question).catch((error: unknown) => {
      if (error instanceof ForgeRefusedError || error instanceof GrantEndedError) return refused;
      cache.delete(key);
      this.runtime.logger.warn(`Cannot check a user's access: ${messageOf(error)}`);
      // The forge's own message names a repository that the caller may not know of.
      throw new UnavailableError('The forge cannot say what you may see. Try again shortly.');
    });
    cache.set(key, answer);
    return answer;
  }

  private forgeAt(host: string): ForgeUsers {
    const forge = this.forges.find((candidate) => candidate.host === host);
    if (!forge) throw new Error(`There is no forge at ${host}.`);
    return forge;
  }
}

/** Signing in again forgets what was known. */
function keyOf({ id, signedInAt }: Account): string {
  return `${id} ${signedInAt}`;
}
