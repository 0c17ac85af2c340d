import { unescape } from 'node:querystring';
import {
  BadRequestException,
  ConflictException,
  Controller,
  Delete,
  Get,
  HttpCode,
  HttpStatus,
  NotFoundException,
  Post,
  Query,
  Res,
  UseFilters,
} from '@nestjs/common';
import type { Response } from 'express';
import { refOf } from '#core/project';
import { repoNameOf } from '#core/repo-name';
import { originOf } from '../api/acting-user.js';
import { ActionDesk } from '../api/action-desk.js';
import { Access } from '../auth/access.js';
import { Caller, type Principal } from '../auth/principal.js';
import { iso } from '../common/iso-time.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { requireFreezing } from '../freeze/freeze-switch.js';
import { Freeze } from '../freeze/freeze.js';
import { AtlantisErrorFilter } from './atlantis-error.filter.js';
import { HeldLocks } from './held-locks.js';
import { lockNameOf, locksNamed } from './lock-names.js';

@Controller()
@UseFilters(AtlantisErrorFilter)
export class AtlantisLocksController {
  constructor(
    private readonly database: Database,
    private readonly held: HeldLocks,
    private readonly desk: ActionDesk,
    private readonly freeze: Freeze,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  @Get('api/locks')
  @Access('read')
  async list(@Caller() caller: Principal) {
    const locks = (await this.held.list(caller)).map(({ repoId, lock, plan, url, user }) => ({
      Name: lockNameOf(repoId, plan),
      ProjectName: plan.name ?? '',
      ProjectRepo: repoNameOf(repoId),
      ProjectRepoPath: plan.dir,
      PullID: String(lock.number),
      PullURL: url,
      User: user,
      Workspace: plan.workspace,
      Time: iso(lock.takenAt),
    }));
    return { Locks: locks.length > 0 ? locks : null };
  }

  @Delete('locks')
  @Access('admin')
  async release(@Caller() caller: Principal, @Query('id') id: unknown, @Res() response: Response) {
    if (typeof id !== 'string' || id === '')
      throw new BadRequestException('Give one id: the Name of a lock in /api/locks.');
    const held = await this.held.list(caller);
    // Atlantis's own pages encode the id twice.
    const [found, other] =
      [id, unescape(id)].map((name) => locksNamed(held, name)).find((locks) => locks.length > 0) ??
      [];
    if (!found)
      throw new NotFoundException('There is no such lock, or you may not read its repository.');
    if (other)
      throw new ConflictException('Several locks have that id. Release one in the console.');
    const { status, messages } = await this.desk.submit(found.lock, {
      origin: originOf(caller),
      command: { name: 'unlock', selector: { exactly: refOf(found.plan) } },
      planId: null,
      lockKey: found.lock.key,
      reason: null,
    });
    if (status === 'refused') throw new ConflictException(messages.join(' '));
    const [code, text] =
      status === 'pending'
        ? [
            HttpStatus.ACCEPTED,
            'The lock will be released once the forge answers and no apply runs.',
          ]
        : [HttpStatus.OK, `Deleted lock id ${JSON.stringify(id)}`];
    response.status(code).type('text').send(`${text}\n`);
  }

  @Post('apply/lock')
  @HttpCode(HttpStatus.OK)
  @Access('admin')
  async lockApplies(@Caller() caller: Principal, @Res() response: Response) {
    requireFreezing(this.runtime.settings);
    const since = await this.database.transaction(async (tx) => {
      // A freeze that stands keeps its reason, which may be that a backup was restored.
      const standing = await this.freeze.find(tx);
      const reason = 'The global apply lock was taken.';
      if (!standing) await this.freeze.set(tx, originOf(caller), { frozen: true, reason });
      return standing?.since ?? this.runtime.now();
    });
    response.type('text').send(`Apply Lock is acquired on ${iso(since)}\n`);
  }

  @Delete('apply/unlock')
  @Access('admin')
  async unlockApplies(@Caller() caller: Principal, @Res() response: Response) {
    const lifted = { frozen: false, reason: 'The global apply lock was released.' };
    await this.database.transaction((tx) => this.freeze.set(tx, originOf(caller), lifted));
    response.type('text').send('Deleted apply lock\n');
  }
}
