import { ConflictException, Controller } from '@nestjs/common';
import { In } from 'typeorm';
import type { Input, Output } from '#api/endpoints';
import { refOf } from '#core/project';
import { Caller, type Principal } from '../auth/principal.js';
import { Given, Route } from '../auth/route.js';
import { iso } from '../common/iso-time.js';
import { pullName } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { toUrlId } from '../common/url-ids.js';
import { Database, type Transaction } from '../database/database.js';
import { requireFreezing } from '../freeze/freeze-switch.js';
import { Freeze } from '../freeze/freeze.js';
import { LockReader } from '../locks/lock-reader.js';
import { ProjectLock } from '../locks/lock.entities.js';
import { Locks } from '../locks/locks.js';
import { Visibility } from '../repositories/visibility.js';
import { originOf } from './acting-user.js';
import { ActionDesk } from './action-desk.js';
import { keyOf } from './key-of.js';
import { planOfLock } from './lock-plan.js';
import { mapPage, queryPage } from './paging.js';
import { viewPull } from './views.js';

@Controller()
export class LocksController {
  constructor(
    private readonly database: Database,
    private readonly visibility: Visibility,
    private readonly locks: Locks,
    private readonly lockReader: LockReader,
    private readonly freeze: Freeze,
    private readonly desk: ActionDesk,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  @Route('listLocks')
  async list(
    @Caller() caller: Principal,
    @Given() input: Input<'listLocks'>,
  ): Promise<Output<'listLocks'>> {
    const where = { repoId: In(await this.visibility.readableRepos(caller)) };
    return this.database.read(async (tx) => {
      const page = await queryPage(input, (range) =>
        tx.find(ProjectLock, { ...range, where, order: { key: 'ASC' } }),
      );
      return mapPage(page, (lock) => this.view(tx, lock));
    });
  }

  @Route('releaseLock')
  async release(
    @Caller() caller: Principal,
    @Given() { id, holder, reason }: Input<'releaseLock'>,
  ) {
    const lock = await this.require(caller, id);
    if (lock.number !== holder)
      throw new ConflictException(
        `${pullName(lock.number)} holds this lock now, not ${pullName(holder)}. Look again.`,
      );
    const selector = { exactly: refOf(await this.database.read((tx) => planOfLock(tx, lock))) };
    return this.desk.submit(lock, {
      origin: originOf(caller),
      command: { name: 'unlock', selector },
      planId: null,
      lockKey: lock.key,
      reason,
    });
  }

  @Route('promoteWaiter')
  async promote(
    @Caller() caller: Principal,
    @Given() { id, pull, reason }: Input<'promoteWaiter'>,
  ) {
    const lock = await this.require(caller, id);
    return this.database.transaction(async (tx) => {
      const waiter = (await this.lockReader.queueFor(tx, lock)).find(
        ({ number }) => number === pull,
      );
      if (!waiter)
        throw new ConflictException(`${pullName(pull)} is not waiting for this lock. Look again.`);
      await this.locks.promote(tx, waiter, originOf(caller), reason);
      return this.view(tx, lock);
    });
  }

  @Route('getFreeze')
  async getFreeze(): Promise<Output<'getFreeze'>> {
    const record = await this.database.read((tx) => this.freeze.find(tx));
    return { frozen: record && { by: record.by, reason: record.reason, since: iso(record.since) } };
  }

  @Route('setFreeze')
  async setFreeze(@Caller() caller: Principal, @Given() input: Input<'setFreeze'>) {
    if (input.frozen) requireFreezing(this.runtime.settings);
    await this.database.transaction((tx) => this.freeze.set(tx, originOf(caller), input));
    return this.getFreeze();
  }

  private async require(caller: Principal, id: string): Promise<ProjectLock> {
    return this.visibility.require(
      caller,
      await this.database.read((tx) => this.lockReader.find(tx, keyOf(id))),
    );
  }

  private async view(tx: Transaction, lock: ProjectLock): Promise<Output<'promoteWaiter'>> {
    const queue = [];
    for (const waiter of await this.lockReader.queueFor(tx, lock))
      queue.push(await viewPull(tx, waiter));
    return {
      id: toUrlId(lock.key),
      project: refOf(await planOfLock(tx, lock)),
      holder: await viewPull(tx, lock),
      appliedUnder: lock.appliedUnder,
      takenAt: iso(lock.takenAt),
      queue,
    };
  }
}
