import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { messageOf, UnavailableError } from '#core/errors';
import { decodeGenerated, GENERATED_LIMITS, type GeneratedFile } from '#core/generated-files';
import { proposalIdOf, type PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { Vault, type Sealed } from '../vault/vault.js';
import { HookRun } from './hook-run.entity.js';

const KEPT_MS = 60_000;

export function hookFilesOf(pull: PullAddress, filesId: string): Sealed {
  return { id: `hook-files-${filesId}`, context: `hook-files:${proposalIdOf(pull)}:${filesId}` };
}

/** What pre hooks wrote. It may hold secrets, so it is sealed, and lasts only as long as its head. */
@Injectable()
export class HookFiles {
  // The projects of one pull are claimed in quick succession.
  private readonly recent = new LRUCache<string, GeneratedFile[]>({
    ttl: KEPT_MS,
    ttlAutopurge: true,
    maxSize: 2 * GENERATED_LIMITS.bytes,
  });

  constructor(
    private readonly vault: Vault,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** Null if they are gone or damaged. */
  async read(pull: PullAddress, filesId: string): Promise<GeneratedFile[] | null> {
    const sealed = hookFilesOf(pull, filesId);
    const known = this.recent.get(sealed.context);
    if (known) return known;
    try {
      const bytes = await this.vault.read(sealed);
      const files = decodeGenerated(bytes);
      this.recent.set(sealed.context, files, { size: bytes.length });
      return files;
    } catch (error) {
      if (error instanceof UnavailableError) throw error;
      this.runtime.logger.warn(`Cannot read ${sealed.id}: ${messageOf(error)}`);
      return null;
    }
  }

  /** Destroys the run's files, unless another hook run has them too. */
  async release(tx: Transaction, run: HookRun): Promise<void> {
    const { id, proposalId, filesId } = run;
    if (filesId === null) return;
    await tx.update(HookRun, id, { filesId: null });
    if (await tx.existsBy(HookRun, { proposalId, filesId })) return;
    await this.vault.destroy(tx, hookFilesOf(run, filesId).id);
  }
}
