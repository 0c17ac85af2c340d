import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { messageOf, UnavailableError } from '#core/errors';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { Outbox } from '../outbox/outbox.js';
import { Proposals } from '../proposals/proposals.js';
import { Repositories, type Repository } from '../repositories/repositories.js';

/** Most branches have no queue, and asking each time would use up the forge's quota. */
const PASSES_WITHOUT_QUEUE = 10;
const BRANCHES_KEPT = 10_000;

/** Finds the queue commits whose webhooks were lost, on the bases of open pulls. */
@Injectable()
export class QueuePoller {
  private passes = 0;
  private readonly nextPass = new LRUCache<string, number>({ max: BRANCHES_KEPT });
  private readonly pausedUntil = new Map<string, number>();

  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
    private readonly repositories: Repositories,
    private readonly proposals: Proposals,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async pass(signal?: AbortSignal): Promise<void> {
    this.passes++;
    for (const repository of await this.database.read((tx) => this.repositories.listWatched(tx))) {
      if (!repository.forge.queues) continue;
      const open = await this.database.read((tx) => this.proposals.listOpen(tx, repository.id));
      for (const branch of new Set(open.map(({ baseBranch }) => baseBranch))) {
        if (signal?.aborted) return;
        await this.poll(repository, branch);
      }
    }
  }

  private async poll({ id: repoId, name, forge }: Repository, branch: string): Promise<void> {
    const key = JSON.stringify([repoId, branch]);
    const isPaused = this.runtime.now() < (this.pausedUntil.get(forge.host) ?? 0);
    if (isPaused || this.passes < (this.nextPass.get(key) ?? 0)) return;
    try {
      const queue = await forge.queues?.read(name, branch);
      if (!queue) this.nextPass.set(key, this.passes + PASSES_WITHOUT_QUEUE);
      else if (queue.entries.some(({ commit }) => commit))
        await this.database.transaction((tx) => this.outbox.checkQueue(tx, { repoId, branch }));
    } catch (error) {
      if (error instanceof UnavailableError)
        this.pausedUntil.set(forge.host, this.runtime.now() + (error.retryAfterMs ?? 0));
      else this.nextPass.set(key, this.passes + PASSES_WITHOUT_QUEUE);
      this.runtime.logger.warn(
        { repo: repoId },
        `Could not read the merge queue of ${branch}: ${messageOf(error)}`,
      );
    }
  }
}
