import { Controller, Get } from '@nestjs/common';
import { Access } from '../auth/access.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { sharedAnswer } from '../common/shared-answer.js';
import { Database } from '../database/database.js';
import { Readiness } from '../health/readiness.js';
import { Run } from '../runs/run.entity.js';

@Controller()
export class StatusController {
  /** Those of this process alone: the count is for deciding whether it can be stopped. */
  private readonly countRuns = sharedAnswer(
    () =>
      this.database.read((tx) =>
        tx.countBy(Run, { status: 'running', nodeId: this.runtime.nodeId }),
      ),
    { timeoutMs: 3000, freshMs: 250 },
  );

  constructor(
    private readonly database: Database,
    private readonly readiness: Readiness,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  @Get('status')
  @Access('public')
  async status() {
    return {
      shutting_down: this.readiness.isStopping,
      in_progress_operations: await this.countRuns(),
      version: this.runtime.version,
    };
  }
}
