import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import {
  findStateWriteBlockers,
  serialOfRestore,
  type StateWriteBlocker,
  type StateWriteFacts,
} from '#core/gate/state-write';
import type { ProjectRef } from '#core/project';
import type { AuditSubject, Origin } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { Database, type Transaction } from '../database/database.js';
import { Freeze } from '../freeze/freeze.js';
import { Plan } from '../plans/plan.entity.js';
import { ProjectRecord } from '../projects/project-record.entity.js';
import { readStateFile, withSerial, type StateFile } from '../state/state-file.js';
import { findStateHome, findUsers } from '../state/state-homes.js';
import { latestVersion, StateVersions } from '../state/state-versions.js';
import { StateLock, type StateVersion } from '../state/state.entities.js';
import { Installation } from '../vault/installation.js';
import { ApplyResults } from './apply-results.js';

export interface StateProject extends ProjectRef {
  repoId: string;
  projectKey: string;
  stateKey: string;
}

export interface WriteRequest {
  project: StateProject;
  origin: Origin;
  actor: StateWriteFacts['actor'];
  expectedVersion: number;
  reason: string;
}

export type WriteResult = { written: StateVersion } | { blockers: StateWriteBlocker[] };

type Write = NonNullable<StateWriteFacts['request']>['write'];

export function stateSubject({ repoId, dir, workspace, name }: StateProject): AuditSubject {
  return { repo: repoId, dir, workspace, project: name ?? undefined };
}

/** The writes to managed state that are no apply. */
@Injectable()
export class StateWrites {
  constructor(
    private readonly database: Database,
    private readonly versions: StateVersions,
    private readonly freeze: Freeze,
    private readonly results: ApplyResults,
    private readonly installation: Installation,
    private readonly audit: AuditLog,
  ) {}

  moveIn(request: WriteRequest, file: StateFile): Promise<WriteResult> {
    const { serial, lineage } = file;
    return this.write(request, { kind: 'move-in', file: { serial, lineage } }, file);
  }

  async restore(request: WriteRequest, from: StateVersion): Promise<WriteResult> {
    const file = readStateFile(await this.versions.open(from));
    const current = await this.database.transaction((tx) => latestVersion(tx, from.stateKey));
    const { version, lineage } = from;
    const write = {
      kind: 'restore',
      version,
      lineage,
      encrypted: file.resources === null,
    } as const;
    return this.write(request, write, withSerial(file, serialOfRestore(current ?? from)));
  }

  /** All but what the request and its sender bring. */
  async facts(tx: Transaction, project: StateProject) {
    const { stateKey, projectKey } = project;
    const { records } = await findUsers(tx, project, stateKey);
    const own = records.find(({ key }) => key === projectKey);
    const open = records.find(({ openRunId }) => openRunId !== null);
    const plan = await tx.findOne(Plan, { where: { projectKey }, order: { createdAt: 'DESC' } });
    return {
      current: await latestVersion(tx, stateKey),
      appliedLineage: own?.lineage ?? null,
      isManaged: plan?.managedState === true || own?.locationDigest === this.locationOf(project),
      openApply: open ? { pullNumber: open.lastPullNumber, unresolved: !!open.unresolved } : null,
      lock: await tx.findOneBy(StateLock, { stateKey }),
      freeze: await this.freeze.find(tx),
    };
  }

  private write(request: WriteRequest, write: Write, file: StateFile): Promise<WriteResult> {
    const { project, origin, actor, expectedVersion, reason } = request;
    return this.versions.offer(project.stateKey, file, async (tx, append) => {
      // A rename may have been accepted, and a version written, while the file was being sealed.
      const stateKey = (await findStateHome(tx, project)).key;
      const facts = await this.facts(tx, { ...project, stateKey });
      const blockers = findStateWriteBlockers({
        ...facts,
        actor,
        request: { write, expectedVersion },
      });
      const { serial, lineage } = file;
      const isOvertaken =
        stateKey !== project.stateKey || (facts.current !== null && serial <= facts.current.serial);
      if (isOvertaken && blockers.length === 0)
        blockers.push({
          kind: 'version-changed',
          expected: expectedVersion,
          current: facts.current?.version ?? 0,
        });
      const restored = write.kind === 'restore' ? write.version : undefined;
      const record = (outcome: string, details: object) =>
        this.audit.record(tx, {
          ...origin,
          action: `state.${write.kind}`,
          outcome,
          subject: stateSubject(project),
          details: { ...details, restored, serial, lineage, reason },
        });
      if (blockers.length > 0) {
        await record('refused', { blockers });
        return { blockers };
      }
      const projectVersion = await this.outdatePlans(tx, project, lineage);
      const by = { actor: origin.actor, reason };
      const written = await append({
        runId: null,
        writer:
          restored === undefined
            ? { ...by, kind: 'move-in', projectVersion }
            : { ...by, kind: 'restore', restored },
      });
      await record('ok', { version: written.version });
      await this.audit.checkpoint(tx);
      return { written };
    });
  }

  /** Under every name that leads to the state. Returns the project's new `stateVersion`. */
  private async outdatePlans(tx: Transaction, project: StateProject, lineage: string) {
    const { repoId, workspace, projectKey } = project;
    const { dirs, records } = await findUsers(tx, project, project.stateKey);
    const planned = await tx.find(Plan, {
      select: { id: true, projectKey: true, dir: true, name: true },
      where: { repoId, workspace, dir: In(dirs), managedState: true },
    });
    const byKey = new Map(records.map((record) => [record.key, record]));
    for (const { projectKey: key, dir, name } of [project, ...planned]) {
      const fresh = { key, repoId, dir, workspace, name, stateVersion: 0, lastPullNumber: 0 };
      if (!byKey.has(key)) byKey.set(key, tx.create(ProjectRecord, fresh));
    }
    for (const record of byKey.values()) {
      record.stateVersion += 1;
      // A backend that it was applied to stays on record, so that an approver accepts leaving it.
      if (record.key === projectKey && !record.locationDigest)
        Object.assign(record, { locationDigest: this.locationOf(project), lineage });
      await tx.save(record);
      await this.results.announceStateChange(tx, repoId, record.key);
    }
    return byKey.get(projectKey)?.stateVersion ?? 0;
  }

  private locationOf({ stateKey }: StateProject): string {
    return this.installation.keyedDigest(stateKey);
  }
}
