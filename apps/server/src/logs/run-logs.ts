import { randomUUID } from 'node:crypto';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import pLimit from 'p-limit';
import type { RunLog } from '#core/run-gateway';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { logOf } from '../runs/run-artifacts.js';
import { Run } from '../runs/run.entity.js';
import { Vault } from '../vault/vault.js';
import { LiveLines } from './live-lines.js';
import { SealedLogs } from './sealed-logs.js';

const MAX_LIVE_SIZE = 128_000_000;
const SEAL_INTERVAL_MS = 5000;

export interface OpenLog {
  edition: string;
  lines: readonly string[];
  complete: boolean;
}

function hasEnded({ status }: Run): boolean {
  return status !== 'queued' && status !== 'running';
}

/** A run's log as readers of its repository see it: live in memory, then sealed. */
@Injectable()
export class RunLogs implements OnModuleInit, OnModuleDestroy {
  private readonly live = new Map<string, { leaseDigest: string | null; log: LiveLines }>();
  /** So that no copy of a live log is written after the final log has removed it. */
  private readonly inTurn = pLimit(1);
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
    private readonly sealed: SealedLogs,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  onModuleInit(): void {
    this.timer = setInterval(() => void this.sealLiveLogs(), SEAL_INTERVAL_MS).unref();
  }

  async onModuleDestroy(): Promise<void> {
    clearInterval(this.timer);
    await this.sealLiveLogs();
  }

  append({ id, leaseDigest }: Run, from: number, lines: string[]): void {
    let entry = this.live.get(id);
    // A plan that is run again starts a new edition.
    if (entry?.leaseDigest !== leaseDigest) {
      entry = { leaseDigest, log: new LiveLines(`live-${randomUUID()}`) };
      this.live.set(id, entry);
    }
    const used = [...this.live.values()].reduce((sum, { log }) => sum + log.size, 0);
    entry.log.append(from, lines, MAX_LIVE_SIZE - used);
  }

  async storeFinal(runId: string, { log, shownLog }: RunLog): Promise<void> {
    await this.vault.write(logOf(runId), Buffer.from(log));
    await this.sealed.write('shown', runId, shownLog);
    await this.inTurn(() => this.sealed.destroy('partial', runId));
  }

  async open(run: Run): Promise<OpenLog> {
    const complete = hasEnded(run);
    const final = complete ? await this.sealed.read('shown', run.id) : null;
    if (final) return { edition: 'final', lines: final, complete };
    const live = this.live.get(run.id)?.log;
    if (live) return { edition: live.edition, lines: live.lines, complete };
    const partial = complete ? await this.sealed.read('partial', run.id) : null;
    return { edition: partial ? 'partial' : 'empty', lines: partial ?? [], complete };
  }

  /** Also while a run goes on: what it did matters most when the server has died with it. */
  private async sealLiveLogs(): Promise<void> {
    const sealing = [...this.live.keys()].map((runId) =>
      this.inTurn(() => this.seal(runId)).catch((error: unknown) => {
        this.runtime.logger.error({ err: error, run: runId }, "Could not store a run's live log");
      }),
    );
    await Promise.all(sealing);
  }

  private async seal(runId: string): Promise<void> {
    const run = await this.database.transaction((tx) => tx.findOneBy(Run, { id: runId }));
    const log = this.live.get(runId)?.log;
    if (log && log.sealedCount < log.lines.length && !(await this.sealed.has('shown', runId))) {
      const count = log.lines.length;
      await this.sealed.write('partial', runId, `${log.lines.join('\n')}\n`);
      log.sealedCount = count;
    }
    if (!run || hasEnded(run)) this.live.delete(runId);
  }
}
