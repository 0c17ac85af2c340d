import { Injectable, NotFoundException } from '@nestjs/common';
import type { z } from 'zod';
import type { Input, Output } from '#api/endpoints';
import type { stateVersion } from '#api/state';
import { parseJson } from '#core/json';
import { refOf } from '#core/project';
import type { StateProject } from '../applying/state-writes.js';
import type { Principal } from '../auth/principal.js';
import { iso } from '../common/iso-time.js';
import { Database, type Transaction } from '../database/database.js';
import { Plan } from '../plans/plan.entity.js';
import { ProjectRecord } from '../projects/project-record.entity.js';
import { Visibility } from '../repositories/visibility.js';
import { Run } from '../runs/run.entity.js';
import { attributesOf, instancesOf, redactorOf } from '../state/state-contents.js';
import { isEncrypted } from '../state/state-file.js';
import { findStateHome } from '../state/state-homes.js';
import { StateVersions, writerOfRun } from '../state/state-versions.js';
import { StateVersion } from '../state/state.entities.js';
import { keyOf } from './key-of.js';
import { pageOf } from './paging.js';
import { viewPull } from './views.js';

/** Finds managed states for those who may read their repository. */
@Injectable()
export class StateReader {
  constructor(
    private readonly database: Database,
    private readonly visibility: Visibility,
    private readonly versions: StateVersions,
  ) {}

  async project(caller: Principal, id: string): Promise<StateProject> {
    const projectKey = keyOf(id);
    const found = await this.database.read(async (tx) => {
      const known =
        (await tx.findOne(Plan, { where: { projectKey }, order: { createdAt: 'DESC' } })) ??
        (await tx.findOneBy(ProjectRecord, { key: projectKey }));
      if (!known) return null;
      const { key } = await findStateHome(tx, known);
      return { ...refOf(known), repoId: known.repoId, projectKey, stateKey: key };
    });
    return this.visibility.require(caller, found);
  }

  async version({ stateKey }: StateProject, version: number): Promise<StateVersion> {
    const found = await this.database.read((tx) =>
      tx.findOneBy(StateVersion, { stateKey, version }),
    );
    if (found) return found;
    throw new NotFoundException(`The project's managed state has no version ${version}.`);
  }

  async resources(
    version: StateVersion,
    input: Input<'listStateResources'>,
  ): Promise<Output<'listStateResources'>> {
    const state = parseJson((await this.versions.open(version)).toString());
    const redactor = redactorOf(state);
    const search = input.search?.trim().toLowerCase() ?? '';
    // Redacted first, or a search could spell out a secret in a key.
    const found = instancesOf(state)
      .map((one) => ({
        ...one,
        address: one.address.replace(/(?<=\[").*(?="\])/, (key) => redactor.redact(key)),
      }))
      .filter(({ address }) => address.toLowerCase().includes(search));
    const page = pageOf(found, input);
    const items = page.items.map((one) => {
      const { instance: _, ...shown } = one;
      return { ...shown, attributes: attributesOf(one, redactor) };
    });
    return { ...page, items, encrypted: isEncrypted(state) };
  }
}

export async function viewVersion(
  tx: Transaction,
  row: StateVersion,
): Promise<z.output<typeof stateVersion>> {
  const { version, serial, lineage, resources, runId } = row;
  const writer = row.writer ?? (runId === null ? null : await writerOfRun(tx, runId));
  return {
    version,
    serial,
    lineage,
    resources,
    writtenAt: iso(row.writtenAt),
    source: writer?.kind ?? 'apply',
    actor: writer?.actor ?? null,
    pull:
      writer?.kind === 'apply'
        ? await viewPull(tx, { repoId: writer.repoId, number: writer.pull })
        : null,
    runId: runId !== null && (await tx.existsBy(Run, { id: runId })) ? runId : null,
    restored: writer?.kind === 'restore' ? writer.restored : null,
    reason: writer && writer.kind !== 'apply' ? writer.reason : null,
  };
}
