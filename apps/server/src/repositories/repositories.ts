import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { isRepoAllowed } from '#config/repo-allowlist';
import { sha256 } from '#core/digest';
import { createForge } from '#forge/create-forge';
import type { Forge } from '#forge/forge';
import { Mirror } from '#git/mirror';
import { ForgeBudget } from '../budget/forge-budget.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { KnownRepository } from './known-repository.entity.js';

export interface Repository {
  /** `host/owner/name` */
  id: string;
  /** `owner/name` */
  name: string;
  forge: Forge;
  mirror: Mirror;
}

@Injectable()
export class Repositories {
  readonly forges: Forge[];
  private readonly opened = new Map<string, Repository>();

  constructor(
    budget: ForgeBudget,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {
    this.forges = runtime.settings.forges.map((settings) =>
      createForge(settings, undefined, budget),
    );
  }

  /** Null unless the repository is on a configured forge and on the allow-list. */
  find(id: string): Repository | null {
    const { repoAllowlist, storage } = this.runtime.settings;
    const forge = this.forges.find(({ host }) => id.startsWith(`${host}/`));
    if (!forge || !isRepoAllowed(repoAllowlist, id)) return null;
    const repository = this.opened.get(id) ?? {
      id,
      name: id.slice(forge.host.length + 1),
      forge,
      mirror: new Mirror(join(storage.dataDir, 'mirrors', `${sha256(id).slice(0, 32)}.git`)),
    };
    this.opened.set(id, repository);
    return repository;
  }

  async remember(tx: Transaction, id: string): Promise<void> {
    if (!(await tx.existsBy(KnownRepository, { id }))) await tx.insert(KnownRepository, { id });
  }

  /** Those heard from, and those that the allow-list names in full. */
  async listWatched(tx: Transaction): Promise<Repository[]> {
    const named = this.runtime.settings.repoAllowlist.filter((entry) => !/[*!]/.test(entry));
    const heardFrom = (await tx.find(KnownRepository)).map(({ id }) => id);
    const ids = new Map([...named, ...heardFrom].map((id) => [id.toLowerCase(), id]));
    return [...ids.values()].flatMap((id) => this.find(id) ?? []);
  }
}
