import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { Batch } from '../runs/batch.entity.js';
import { Run } from '../runs/run.entity.js';
import { Vault, type Sealed } from '../vault/vault.js';
import type { StateFile } from './state-file.js';
import { StateVersion, type StateWriter } from './state.entities.js';

type Stored = Pick<StateVersion, 'stateKey' | 'artifactId'>;

/** Adds the sealed file as the state's next version. */
export type Append = (by: Pick<StateVersion, 'runId' | 'writer'>) => Promise<StateVersion>;

function sealedState({ stateKey, artifactId }: Stored): Sealed {
  return { id: artifactId, context: `state:${stateKey}:${artifactId}` };
}

export function latestVersion(tx: Transaction, stateKey: string): Promise<StateVersion | null> {
  return tx.findOne(StateVersion, { where: { stateKey }, order: { version: 'DESC' } });
}

/** One whose content is not known counts as holding something. */
export function holdsResources(version: StateVersion | null): version is StateVersion {
  return version !== null && version.resources !== 0;
}

/** Null once retention has removed the run. */
export async function writerOfRun(tx: Transaction, id: string): Promise<StateWriter | null> {
  const run = await tx.findOneBy(Run, { id });
  const batch = run && (await tx.findOneBy(Batch, { id: run.batchId }));
  return run && batch
    ? { kind: 'apply', actor: batch.origin.actor, repoId: run.repoId, pull: run.number }
    : null;
}

@Injectable()
export class StateVersions {
  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  open(version: Stored): Promise<Buffer> {
    return this.vault.read(sealedState(version));
  }

  /** Seals the file, then lets `decide` append it in one transaction. If it does not, the file goes. */
  async offer<Result>(
    stateKey: string,
    file: StateFile,
    decide: (tx: Transaction, append: Append) => Promise<Result>,
  ): Promise<Result> {
    const stored = { stateKey, artifactId: `state-${randomUUID()}` };
    await this.vault.write(sealedState(stored), file.content).catch(async (error) => {
      await this.database.transaction((tx) => this.vault.destroy(tx, stored.artifactId));
      throw error;
    });
    return this.database.transaction(async (tx) => {
      const result = await decide(tx, (by) => this.append(tx, { ...stored, ...by }, file));
      if (!(await tx.existsBy(StateVersion, stored)))
        await this.vault.destroy(tx, stored.artifactId);
      return result;
    });
  }

  private async append(
    tx: Transaction,
    given: Stored & Parameters<Append>[0],
    { serial, lineage, resources }: StateFile,
  ): Promise<StateVersion> {
    const version = ((await latestVersion(tx, given.stateKey))?.version ?? 0) + 1;
    const row = { ...given, version, serial, lineage, resources, writtenAt: this.runtime.now() };
    await tx.insert(StateVersion, row);
    return row;
  }
}
