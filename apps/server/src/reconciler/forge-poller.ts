import { Injectable } from '@nestjs/common';
import { UnavailableError } from '#core/errors';
import type { Pull } from '#forge/forge';
import type { PullAddress } from '../common/pull-address.js';
import { faultForLog } from '../common/fault-for-log.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { LockReader } from '../locks/lock-reader.js';
import { Outbox } from '../outbox/outbox.js';
import { MergeFinder } from '../planning/merge-finder.js';
import { Proposals } from '../proposals/proposals.js';
import { Repositories, type Repository } from '../repositories/repositories.js';
import { Installation } from '../vault/installation.js';

/** Forges keep times in whole seconds, so a second change can hide behind the first one's time. */
const SYNCS_PER_CHANGE = 2;

/** Only a pull that was opened and merged without one webhook or poll is found no other way. */
const MERGES_INTERVAL_MS = 10 * 60_000;

interface Sighting {
  appearance: string;
  syncs: number;
}

/** Finds what lost webhooks would have told us, at one request for each repository and base. */
@Injectable()
export class ForgePoller {
  private readonly sightings = new Map<string, Map<number, Sighting>>();
  private readonly mergesSeenAt = new Map<string, number>();
  private readonly pausedUntil = new Map<string, number>();

  constructor(
    private readonly database: Database,
    private readonly repositories: Repositories,
    private readonly proposals: Proposals,
    private readonly installation: Installation,
    private readonly merges: MergeFinder,
    private readonly locks: LockReader,
    private readonly outbox: Outbox,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async pass(signal?: AbortSignal): Promise<void> {
    for (const repository of await this.database.transaction((tx) =>
      this.repositories.listWatched(tx),
    )) {
      const { host } = repository.forge;
      if (signal?.aborted) return;
      if (this.runtime.now() < (this.pausedUntil.get(host) ?? 0)) continue;
      await this.poll(repository)
        .then(() => this.findUnseenMerges(repository))
        .catch((error: unknown) => {
          if (error instanceof UnavailableError)
            this.pausedUntil.set(host, this.runtime.now() + (error.retryAfterMs ?? 0));
          this.runtime.logger.warn(
            { repo: repository.id },
            `Could not look for missed changes: ${faultForLog(error)}`,
          );
        });
    }
  }

  private async findUnseenMerges({ id, name, forge }: Repository): Promise<void> {
    const now = this.runtime.now();
    if (now - (this.mergesSeenAt.get(id) ?? -Infinity) < MERGES_INTERVAL_MS) return;
    const merged = await forge.listMergedPulls(name);
    await this.database.transaction(async (tx) => {
      for (const pull of await this.proposals.listAwaited(tx, id)) await this.outbox.sync(tx, pull);
      for (const pull of merged.toSorted((a, b) => (a.merge?.at ?? 0) - (b.merge?.at ?? 0))) {
        const address = { repoId: `${forge.host}/${pull.repo}`, number: pull.number };
        if ((await this.proposals.find(tx, address))?.state === 'merged') continue;
        if (!(await this.merges.isOurs(tx, address.repoId, pull))) continue;
        await this.repositories.remember(tx, address.repoId);
        await this.outbox.sync(tx, address);
      }
    });
    this.mergesSeenAt.set(id, now);
  }

  private async poll({ id, name, forge }: Repository): Promise<void> {
    const known = await this.database.transaction((tx) => this.proposals.listOpen(tx, id));
    const knownNumbers = new Set(known.map(({ number }) => number));
    // A pull that has lain still since before we were installed is not ours to plan and lock.
    const installedAt = this.installation.installedAt;
    const isOurs = (pull: Pull) => knownNumbers.has(pull.number) || pull.updatedAt >= installedAt;
    const open = (await forge.listOpenPulls(name)).filter(isOurs);
    const baseHeads = new Map<string, string>();
    for (const branch of new Set(open.map(({ baseBranch }) => baseBranch))) {
      baseHeads.set(branch, await forge.getBranchHead(name, branch));
    }

    const sightings = new Map<number, Sighting>();
    const due: PullAddress[] = [];
    for (const pull of open) {
      const appearance = JSON.stringify([pull, baseHeads.get(pull.baseBranch)]);
      const last = this.sightings.get(id)?.get(pull.number);
      const syncs = last?.appearance === appearance ? last.syncs : 0;
      sightings.set(pull.number, { appearance, syncs: syncs + 1 });
      // The allow-list may spell the repository differently from the forge.
      if (syncs < SYNCS_PER_CHANGE)
        due.push({ repoId: `${forge.host}/${pull.repo}`, number: pull.number });
    }
    // Also the merged pulls that await their apply, whose comments no list shows.
    due.push(...known.filter(({ number }) => !sightings.has(number)));
    await this.database.transaction(async (tx) => {
      for (const pull of due) {
        // Flagged merges can pile up, and nobody waits for them. The look for unseen ones reads them.
        if (!(await this.locks.areKeptBy(tx, pull))) continue;
        await this.repositories.remember(tx, pull.repoId);
        await this.outbox.sync(tx, pull);
      }
    });
    this.sightings.set(id, sightings);
  }
}
