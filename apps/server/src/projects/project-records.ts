import { Injectable } from '@nestjs/common';
import { In, Not } from 'typeorm';
import type { Unresolved } from '#core/gate/blocker';
import type { StateHistory } from '#core/gate/state-safety';
import { isAboutLock, type Operation } from '#core/operation';
import { refOf, type ProjectRef } from '#core/project';
import type { StateLocation } from '#core/run-gateway';
import { mayHaveWritten, unresolvedCauseOf, type ApplySummary } from '#core/states';
import type { PullAddress } from '../common/pull-address.js';
import type { Transaction } from '../database/database.js';
import { IsSet } from '../database/is-set.js';
import { projectKeyOf } from './project-key.js';
import { ProjectRecord } from './project-record.entity.js';

export type KeyedProject = ProjectRef & { projectKey: string };

@Injectable()
export class ProjectRecords {
  async stateVersion(tx: Transaction, key: string): Promise<number> {
    return (await tx.findOneBy(ProjectRecord, { key }))?.stateVersion ?? 0;
  }

  /** Those of `keys` whose apply is running or unresolved. */
  async withOpenApply(tx: Transaction, keys: string[]): Promise<string[]> {
    const records = await tx.findBy(ProjectRecord, { key: In(keys), openRunId: IsSet() });
    return records.map(({ key }) => key);
  }

  listUnresolved(tx: Transaction, repoId: string): Promise<ProjectRecord[]> {
    return tx.findBy(ProjectRecord, { repoId, unresolved: IsSet() });
  }

  async findUnresolved(
    tx: Transaction,
    repoId: string,
    project: KeyedProject,
  ): Promise<Unresolved | null> {
    const record = (await this.listUnresolved(tx, repoId)).find((other) => isSame(other, project));
    return record?.unresolved
      ? {
          cause: record.unresolved,
          pullNumber: record.lastPullNumber,
          runId: record.openRunId ?? undefined,
        }
      : null;
  }

  async stateHistory(
    tx: Transaction,
    key: string,
    state: StateLocation | null,
  ): Promise<StateHistory> {
    const record = await tx.findOneBy(ProjectRecord, { key });
    return {
      lastApplied: record?.locationDigest
        ? { locationDigest: record.locationDigest, lineage: record.lineage }
        : null,
      usedByAnother: state !== null && (await tx.existsBy(ProjectRecord, othersUsing(key, state))),
    };
  }

  async recordApplyStart(tx: Transaction, plan: KeyedProject & PullAddress, runId: string) {
    const record = await tx.findOneBy(ProjectRecord, { key: plan.projectKey });
    // Only a cure gets past the gate now, and the mark must go on naming the apply that needs it.
    if (record?.unresolved) {
      await tx.update(
        ProjectRecord,
        { key: record.key },
        { stateVersion: record.stateVersion + 1 },
      );
      return;
    }
    await tx.save(ProjectRecord, {
      ...refOf(plan),
      key: plan.projectKey,
      repoId: plan.repoId,
      stateVersion: (await this.stateVersion(tx, plan.projectKey)) + 1,
      openRunId: runId,
      lastPullNumber: plan.number,
    });
  }

  /** Also for a result that arrives after its run was given up, and perhaps resolved. */
  async recordApplyEnd(
    tx: Transaction,
    plan: KeyedProject & PullAddress & { operation?: Operation | null },
    end: { runId: string; apply: ApplySummary; state: StateLocation },
  ): Promise<void> {
    const record = await tx.findOneByOrFail(ProjectRecord, { key: plan.projectKey });
    // Plans that began while the apply ran may have read a half-written state.
    record.stateVersion += 1;
    const isLatest = record.openRunId === end.runId;
    const unresolved = unresolvedCauseOf(end.apply);
    // A cure that is cut off adds nothing to the mark, and must not hide a kept state.
    const keepsMark = plan.operation && record.unresolved && unresolved === 'outcome-unknown';
    if (isLatest || (unresolved && !keepsMark)) {
      record.unresolved = unresolved;
      record.openRunId = unresolved ? end.runId : null;
      record.lastPullNumber = plan.number;
    }
    const isCure = plan.operation && record.unresolved && end.apply.outcome === 'applied';
    if ((isLatest || isCure) && mayHaveWritten(end.apply.outcome) && !isAboutLock(plan.operation)) {
      record.locationDigest = end.state.locationDigest;
      record.lineage = end.state.lineage;
      // The gate has seen to it that taking over another project's state was accepted.
      for (const other of await tx.findBy(ProjectRecord, othersUsing(record.key, end.state))) {
        await tx.update(ProjectRecord, { key: other.key }, { locationDigest: null, lineage: null });
      }
    }
    await tx.save(record);
  }

  async resolve(tx: Transaction, record: ProjectRecord): Promise<void> {
    // Whoever resolved it may have repaired the state, so earlier plans are stale.
    const stateVersion = record.stateVersion + 1;
    await tx.update(
      ProjectRecord,
      { key: record.key },
      { unresolved: null, openRunId: null, stateVersion },
    );
  }
}

/** Also across a change in whether the project's name is part of its key. */
export function isSame(record: ProjectRecord, project: KeyedProject): boolean {
  if (record.key === project.projectKey) return true;
  const unnamedKey = projectKeyOf(record.repoId, project, false);
  return (
    projectKeyOf(record.repoId, record, false) === unnamedKey &&
    (record.key === unnamedKey || project.projectKey === unnamedKey)
  );
}

function othersUsing(key: string, { locationDigest, lineage }: StateLocation) {
  const sameLocation = { key: Not(key), locationDigest };
  return lineage === null ? [sameLocation] : [sameLocation, { key: Not(key), lineage }];
}
