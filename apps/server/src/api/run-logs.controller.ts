import { Controller } from '@nestjs/common';
import type { Input, Output } from '#api/endpoints';
import { Caller, type Principal } from '../auth/principal.js';
import { Given, Route } from '../auth/route.js';
import { RunLogs } from '../logs/run-logs.js';
import { RunProgress } from '../logs/run-progress.js';
import { Visibility } from '../repositories/visibility.js';
import { Run } from '../runs/run.entity.js';
import { pageOf } from './paging.js';

@Controller()
export class RunLogsController {
  constructor(
    private readonly visibility: Visibility,
    private readonly logs: RunLogs,
    private readonly progress: RunProgress,
  ) {}

  @Route('getRunLog')
  async getRunLog(
    @Caller() caller: Principal,
    @Given() { id, from, limit }: Input<'getRunLog'>,
  ): Promise<Output<'getRunLog'>> {
    const run = await this.visibility.requireBy(caller, Run, { id });
    const { edition, lines, complete } = await this.logs.open(run);
    return { edition, lines: lines.slice(from, from + limit), total: lines.length, complete };
  }

  @Route('getRunProgress')
  async getRunProgress(
    @Caller() caller: Principal,
    @Given() input: Input<'getRunProgress'>,
  ): Promise<Output<'getRunProgress'>> {
    const run = await this.visibility.requireBy(caller, Run, { id: input.id });
    const all = await this.progress.of(run);
    return { ...pageOf(all, input), done: all.filter(({ status }) => status === 'done').length };
  }
}
