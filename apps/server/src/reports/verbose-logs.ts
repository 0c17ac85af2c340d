import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { RunLogs } from '../logs/run-logs.js';
import type { Batch } from '../runs/batch.entity.js';
import { Run } from '../runs/run.entity.js';

const UNREADABLE = '(The log could not be read. Try the console.)';
const MOST_LINES = 5000;

/** Gives a report's entries their runs' logs, as the console shows them, if `--verbose` asked for it. */
@Injectable()
export class VerboseLogs {
  constructor(
    private readonly database: Database,
    private readonly logs: RunLogs,
  ) {}

  async attach(batch: Batch, entries: { runId: string | null; log?: string }[]): Promise<void> {
    if (!batch.verbose) return;
    const runs = await this.database.read((tx) => tx.findBy(Run, { batchId: batch.id }));
    for (const entry of entries) {
      const run = runs.find(({ id }) => id === entry.runId);
      // The result matters more than its log, and must not wait for the store.
      const log = run && (await this.logs.open(run).catch(() => ({ lines: [UNREADABLE] })));
      entry.log = log?.lines.slice(-MOST_LINES).join('\n');
    }
  }
}
