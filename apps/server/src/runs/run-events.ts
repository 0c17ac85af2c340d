import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import type { Blocker } from '#core/gate/blocker';
import type { RunReport } from '#core/run-gateway';
import type { Phase } from '#core/workflow';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import type { Run } from './run.entity.js';

/** A worker's report, or why there is none. */
export type RunOutcome =
  RunReport['result']['outcome'] | 'withdrawn' | 'refused' | 'lost' | 'requeued';

interface Events {
  waited: [phase: Phase, ms: number];
  ran: [phase: Phase, outcome: RunOutcome, ms: number];
  blocked: [kind: Blocker['kind']];
}

/** Tells the log and the metrics, if the current transaction commits. Give each run as it was before. */
@Injectable()
export class RunEvents extends EventEmitter<Events> {
  constructor(
    private readonly database: Database,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {
    super();
  }

  claimed(run: Run, nodeId: string): void {
    this.database.afterCommit(() => {
      this.runtime.logger.info({ ...idsOf(run), nodeId }, 'Run claimed');
      if (run.startedAt === null) this.emit('waited', run.phase, this.since(run.createdAt));
    });
  }

  ended(run: Run, outcome: RunOutcome): void {
    this.database.afterCommit(() => {
      this.runtime.logger.info({ ...idsOf(run), outcome }, 'Run ended');
      if (run.status !== 'queued' && run.startedAt !== null)
        this.emit('ran', run.phase, outcome, this.since(run.startedAt));
    });
  }

  blocked(blockers: Blocker[]): void {
    this.database.afterCommit(() => blockers.forEach(({ kind }) => this.emit('blocked', kind)));
  }

  /** The time may be by another server's clock. */
  private since(time: number): number {
    return Math.max(this.runtime.now() - time, 0);
  }
}

function idsOf({ id, phase, repoId, number }: Run) {
  return { runId: id, phase, repo: repoId, pull: number };
}
