import { Injectable } from '@nestjs/common';
import { canonicalJson } from '#core/digest';
import type { Pull, Review } from '#forge/forge';
import { isDriftFix, type PullAddress } from '../common/pull-address.js';
import { Database } from '../database/database.js';
import { DriftFixes } from '../drift-fixes/drift-fixes.js';
import { orderOf, type FixOrder } from '../drift-fixes/fix-rules.js';
import type { Repository } from '../repositories/repositories.js';
import { Pushers } from './pushers.js';

/** A pull as the forge has it now. */
export interface PullView extends PullAddress {
  repository: Repository;
  pull: Pull;
  interruptionId: string;
  reviews: Review[];
  /** Set for a drift fix, which changes no file and so has to name its project. */
  fix?: FixOrder;
}

@Injectable()
export class PullReader {
  constructor(
    private readonly database: Database,
    private readonly pushers: Pushers,
    private readonly fixes: DriftFixes,
  ) {}

  async read(repository: Repository, number: number): Promise<PullView> {
    const { forge } = repository;
    const ref = { repo: repository.name, number };
    const address = { repoId: repository.id, number };
    // Nobody closes a fix that is done, so each look at it does.
    const fix = isDriftFix(address)
      ? await this.database.transaction((tx) => this.fixes.settle(tx, address))
      : null;
    const [pull, reviews] = await Promise.all([forge.getPull(ref), forge.listReviews(ref)]);
    // Read after the pull, so that it knows the close or retarget that the pull already shows.
    const { interruptionId, pushes } = await forge.getHistory(ref);
    await this.database.transaction((tx) => this.pushers.record(tx, address, pushes));
    return {
      ...address,
      repository,
      pull,
      interruptionId,
      reviews,
      ...(fix && { fix: orderOf(fix) }),
    };
  }

  /** Whether its state, head, base and reviews are as they were read. */
  async isStill(view: PullView): Promise<boolean> {
    const { forge } = view.repository;
    const [pull, reviews] = await Promise.all([
      forge.getPull(view.pull),
      forge.listReviews(view.pull),
    ]);
    return essenceOf({ pull, reviews }) === essenceOf(view);
  }
}

function essenceOf({ pull, reviews }: Pick<PullView, 'pull' | 'reviews'>): string {
  return canonicalJson([pull.state, pull.headSha, pull.baseBranch, reviews]);
}
