import { Injectable } from '@nestjs/common';
import type { RunLog } from '#core/run-gateway';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { logOf } from '../runs/run-artifacts.js';
import { Run } from '../runs/run.entity.js';
import { Vault } from '../vault/vault.js';
import { LiveLogs } from './live-logs.js';
import { SealedLogs } from './sealed-logs.js';

export const NO_FINAL_LOG = '(The final log could not be stored. This is what was shown live.)';
export const LOG_REMOVED = "(This log was removed, as the server's retention period had passed.)";

export interface OpenLog {
  edition: string;
  lines: readonly string[];
  complete: boolean;
}

function hasEnded({ status }: Run): boolean {
  return status !== 'queued' && status !== 'running';
}

/** A run's log as readers of its repository see it: live in the database, then in the store. */
@Injectable()
export class RunLogs {
  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
    private readonly live: LiveLogs,
    private readonly sealed: SealedLogs,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  append(tx: Transaction, run: Run, from: number, lines: string[]): Promise<void> {
    return this.live.append(tx, run, from, lines);
  }

  /** Whether it was stored. It never throws, as a result matters more than its log. */
  async storeFinal(runId: string, { log, shownLog }: RunLog): Promise<boolean> {
    try {
      await this.vault.write(logOf(runId), log);
      await this.sealed.write('shown', runId, shownLog);
      return true;
    } catch (error) {
      this.runtime.logger.error({ err: error, runId }, "Could not store a run's log");
      return false;
    }
  }

  /** In the transaction that takes the run's result, so that no late batch can follow. */
  async close(tx: Transaction, run: Run, hasFinal: boolean): Promise<void> {
    // A lost apply may report at any time, even after its log was removed.
    await tx.update(Run, run.id, { logRemovedAt: null });
    if (hasFinal) {
      await this.live.remove(tx, run.id);
      await this.sealed.destroy(tx, 'partial', run.id);
    } else if (run.status === 'running') {
      await this.live.append(tx, run, null, [NO_FINAL_LOG]);
    }
  }

  async open(given: Run): Promise<OpenLog> {
    const { id } = given;
    const live = await this.live.read(id);
    if (live) return { edition: live.edition, lines: live.lines, complete: hasEnded(given) };
    // The live log may be gone because the run has just ended.
    const run = await this.database.read((tx) => tx.findOneBy(Run, { id }));
    if (!run || run.logRemovedAt !== null)
      return { edition: 'removed', lines: [LOG_REMOVED], complete: true };
    if (!hasEnded(run)) return { edition: 'empty', lines: [], complete: false };
    const final = await this.sealed.read('shown', id);
    if (final) return { edition: 'final', lines: final, complete: true };
    const partial = await this.sealed.read('partial', id);
    return { edition: partial ? 'partial' : 'empty', lines: partial ?? [], complete: true };
  }

  /** Moves to the store the live logs that no final log has replaced. */
  async archive(signal?: AbortSignal): Promise<void> {
    for (const runId of await this.database.read((tx) => this.live.listLeftBehind(tx))) {
      if (signal?.aborted) return;
      const log = await this.live.read(runId);
      if (!log) continue;
      await this.sealed.write('partial', runId, `${log.lines.join('\n')}\n`);
      await this.database.transaction(async (tx) => {
        await this.live.remove(tx, runId);
        // Retention may have come during the upload.
        const run = await tx.findOneBy(Run, { id: runId });
        if (run?.logRemovedAt !== null) await this.sealed.destroy(tx, 'partial', runId);
      });
    }
  }

  async remove(tx: Transaction, runId: string): Promise<void> {
    await this.live.remove(tx, runId);
    await this.sealed.destroy(tx, 'partial', runId);
    await this.sealed.destroy(tx, 'shown', runId);
    await this.vault.destroy(tx, logOf(runId).id);
    await tx.update(Run, runId, { logRemovedAt: this.runtime.now() });
  }
}
