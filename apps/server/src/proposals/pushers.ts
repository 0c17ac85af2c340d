import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { sameUser } from '#core/same-user';
import type { Pull, Push } from '#forge/forge';
import { CommitMissingError } from '#git/mirror';
import type { PullAddress } from '../common/pull-address.js';
import { Database, type Transaction } from '../database/database.js';
import type { Repository } from '../repositories/repositories.js';
import { NO_PULL, PushRecord } from './push.entity.js';

const MOST_COMMITS = 5000;

/** Who has put changes into a pull. Git's author fields are no evidence: anyone can set them. */
@Injectable()
export class Pushers {
  constructor(private readonly database: Database) {}

  async record(tx: Transaction, { repoId, number }: PullAddress, pushes: Push[]): Promise<void> {
    for (const { sha, user } of pushes) {
      const push = { repoId, number, sha, user };
      if (!(await tx.existsBy(PushRecord, push))) await tx.insert(PushRecord, push);
    }
  }

  /** Oldest first. */
  async list(repository: Repository, pull: Pull, baseSha: string): Promise<Push[]> {
    const commits = await repository.mirror.commitsBetween(baseSha, pull.headSha);
    return this.database.transaction((tx) =>
      tx.find(PushRecord, {
        where: [
          { repoId: repository.id, number: pull.number },
          { repoId: repository.id, number: NO_PULL, sha: In(commits.slice(0, MOST_COMMITS)) },
        ],
        order: { id: 'ASC' },
      }),
    );
  }

  /** A push still counts after someone else's rebase, as its changes may live on. */
  async hasPushed(repository: Repository, pull: Pull, baseSha: string, user: string) {
    const pushes = await this.list(repository, pull, baseSha);
    const heads = [...new Set(pushes.map(({ sha }) => sha))];
    for (const { sha } of pushes.filter((push) => sameUser(push.user, user))) {
      const previousSha = heads[heads.indexOf(sha) - 1];
      if (!previousSha) return true;
      if (!(await onlyUpdatesBranch(repository, { previousSha, pushedSha: sha, baseSha })))
        return true;
    }
    return false;
  }
}

async function onlyUpdatesBranch(
  { forge, mirror, name }: Repository,
  push: { previousSha: string; pushedSha: string; baseSha: string },
): Promise<boolean> {
  try {
    await mirror.fetch(await forge.gitRemote(name), [push.previousSha, push.pushedSha]);
  } catch (error) {
    if (error instanceof CommitMissingError) return false;
    throw error;
  }
  // Webhooks can arrive out of order, and an amended commit would then excuse the real push.
  const broughtInBase =
    (await mirror.mergeBase(push.previousSha, push.baseSha)) !==
    (await mirror.mergeBase(push.pushedSha, push.baseSha));
  return broughtInBase && mirror.onlyBringsInBase(push);
}
