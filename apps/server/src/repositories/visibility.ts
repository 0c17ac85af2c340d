import { Injectable, NotFoundException } from '@nestjs/common';
import type { EntityTarget, FindOptionsWhere } from 'typeorm';
import type { Principal } from '../auth/principal.js';
import { Database } from '../database/database.js';
import { Repositories } from './repositories.js';

/** What someone may not read is answered exactly as what does not exist. */
@Injectable()
export class Visibility {
  constructor(
    private readonly database: Database,
    private readonly repositories: Repositories,
  ) {}

  /** The ids of the repositories that the caller may read: all, or `only` if it is one of them. */
  async readableRepos(caller: Principal, only?: string): Promise<string[]> {
    const watched = await this.database.read((tx) => this.repositories.listWatched(tx));
    const ids = watched.map(({ id }) => id).filter((id) => id === (only ?? id));
    const access = await Promise.all(ids.map((id) => caller.accessTo(id)));
    return ids.filter((_, index) => access[index] !== 'none');
  }

  async requireBy<T extends { repoId: string }>(
    caller: Principal,
    entity: EntityTarget<T>,
    where: FindOptionsWhere<T>,
  ): Promise<T> {
    return this.require(caller, await this.database.read((tx) => tx.findOneBy(entity, where)));
  }

  async require<T extends { repoId: string }>(caller: Principal, record: T | null): Promise<T> {
    if (
      record &&
      this.repositories.find(record.repoId) &&
      (await caller.accessTo(record.repoId)) !== 'none'
    ) {
      return record;
    }
    throw new NotFoundException('There is no such thing, or you may not read its repository.');
  }
}
