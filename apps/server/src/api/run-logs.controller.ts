import { BadRequestException, Controller } from '@nestjs/common';
import type { Input, Output } from '#api/endpoints';
import { Caller, type Principal } from '../auth/principal.js';
import { Given, Route } from '../auth/route.js';
import { Database } from '../database/database.js';
import { RunLogs } from '../logs/run-logs.js';
import { RunProgress } from '../logs/run-progress.js';
import { Visibility } from '../repositories/visibility.js';
import { Run } from '../runs/run.entity.js';

@Controller()
export class RunLogsController {
  constructor(
    private readonly database: Database,
    private readonly visibility: Visibility,
    private readonly logs: RunLogs,
    private readonly progress: RunProgress,
  ) {}

  @Route('getRunLog')
  async getRunLog(
    @Caller() caller: Principal,
    @Given() { id, from, limit }: Input<'getRunLog'>,
  ): Promise<Output<'getRunLog'>> {
    const { edition, lines, complete } = await this.logs.open(await this.find(caller, id));
    return { edition, lines: lines.slice(from, from + limit), total: lines.length, complete };
  }

  @Route('getRunProgress')
  async getRunProgress(
    @Caller() caller: Principal,
    @Given() { id, cursor = '0', limit }: Input<'getRunProgress'>,
  ): Promise<Output<'getRunProgress'>> {
    if (!/^\d{1,9}$/.test(cursor)) {
      throw new BadRequestException('cursor: Give `next` of the page before.');
    }
    const all = await this.progress.of(await this.find(caller, id));
    const end = Number(cursor) + limit;
    return {
      items: all.slice(Number(cursor), end),
      next: end < all.length ? String(end) : null,
      total: all.length,
      done: all.filter(({ status }) => status === 'done').length,
    };
  }

  private async find(caller: Principal, id: string): Promise<Run> {
    const run = await this.database.transaction((tx) => tx.findOneBy(Run, { id }));
    return this.visibility.require(caller, run);
  }
}
