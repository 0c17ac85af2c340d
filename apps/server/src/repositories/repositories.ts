import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { isRepoAllowed } from '#config/repo-allowlist';
import { sha256 } from '#core/digest';
import { createForge } from '#forge/create-forge';
import type { Forge } from '#forge/forge';
import { Mirror } from '#git/mirror';
import { ForgeBudget } from '../budget/forge-budget.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { DriftFixes } from '../drift-fixes/drift-fixes.js';
import { pullOf } from '../drift-fixes/fix-pull.js';
import { answeringForFixes, type FixRecords } from './fix-answers.js';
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
    private readonly database: Database,
    private readonly fixes: DriftFixes,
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
    const name = id.slice(forge.host.length + 1);
    const repository = this.opened.get(id) ?? {
      id,
      name,
      forge: answeringForFixes(forge, this.fixRecords(id, forge, name)),
      mirror: new Mirror(join(storage.dataDir, 'mirrors', `${sha256(id).slice(0, 32)}.git`), {
        onRepackFault: (err) =>
          this.runtime.logger.warn({ err, repo: id }, 'A mirror could not be repacked'),
      }),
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

  private fixRecords(repoId: string, forge: Forge, name: string): FixRecords {
    const { database, fixes } = this;
    return {
      read: async (number) => {
        const fix = await database.read((tx) => fixes.get(tx, { repoId, number }));
        const { settings } = this.runtime;
        // An ended fix must close even if its branch is gone.
        if (fix.ending)
          return pullOf(fix, await database.read((tx) => fixes.lastCommitOf(tx, fix)), settings);
        const [headSha, defaultBranch] = await Promise.all([
          forge.getBranchHead(name, fix.branch),
          // The gate refuses a branch that has ceased to be the default.
          forge.getDefaultBranch(name),
        ]);
        return { ...pullOf(fix, headSha, settings), defaultBranch };
      },
      noteReport: (number) =>
        database.transaction((tx) => fixes.noteReport(tx, { repoId, number })),
    };
  }
}
