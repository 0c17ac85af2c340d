import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { planOfLock } from '../api/lock-plan.js';
import type { Principal } from '../auth/principal.js';
import { Database } from '../database/database.js';
import { ProjectLock } from '../locks/lock.entities.js';
import type { Plan } from '../plans/plan.entity.js';
import { Proposal } from '../proposals/proposal.entity.js';
import { Visibility } from '../repositories/visibility.js';
import { Batch } from '../runs/batch.entity.js';

export interface HeldLock {
  repoId: string;
  lock: ProjectLock;
  plan: Plan;
  url: string;
  user: string;
}

@Injectable()
export class HeldLocks {
  constructor(
    private readonly database: Database,
    private readonly visibility: Visibility,
  ) {}

  /** Those in the repositories that the caller may read. */
  async list(caller: Principal): Promise<HeldLock[]> {
    const where = { repoId: In(await this.visibility.readableRepos(caller)) };
    return this.database.read(async (tx) => {
      const held: HeldLock[] = [];
      for (const lock of await tx.find(ProjectLock, { where, order: { key: 'ASC' } })) {
        const plan = await planOfLock(tx, lock);
        const { url, author } = await tx.findOneByOrFail(Proposal, { id: lock.proposalId });
        const origin = (await tx.findOneBy(Batch, { id: plan.batchId }))?.origin;
        const user = origin && origin.source !== 'system' ? origin.actor : author;
        held.push({ repoId: lock.repoId, lock, plan, url, user });
      }
      return held;
    });
  }
}
