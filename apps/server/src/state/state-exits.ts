import { Injectable } from '@nestjs/common';
import type { StateToCarry } from '#core/run-gateway';
import { Database } from '../database/database.js';
import type { Plan } from '../plans/plan.entity.js';
import { ProjectRecord } from '../projects/project-record.entity.js';
import { Installation } from '../vault/installation.js';
import { findHomeOfPlan } from './state-homes.js';
import { holdsResources, latestVersion, StateVersions } from './state-versions.js';
import type { StateVersion } from './state.entities.js';

type Applied = Pick<ProjectRecord, 'locationDigest' | 'lineage' | 'stateVersion'>;

/** A managed state that the project has left, and applied past elsewhere, must not come back. */
export function isLatestState(version: StateVersion, location: string, applied: Applied | null) {
  // No lineage: nothing has reached another backend, as after a push that failed.
  if (!applied?.lineage || applied.locationDigest === location) return true;
  const { writer } = version;
  return writer?.kind === 'move-in' && writer.projectVersion === applied.stateVersion;
}

/** Finds the managed state that a project with a backend of its own may have yet to take along. */
@Injectable()
export class StateExits {
  constructor(
    private readonly database: Database,
    private readonly versions: StateVersions,
    private readonly installation: Installation,
  ) {}

  async toCarry(plan: Plan): Promise<StateToCarry | undefined> {
    if (plan.managedState || plan.removal || plan.operation) return undefined;
    const found = await this.database.read(async (tx) => {
      const { key } = await findHomeOfPlan(tx, plan);
      const version = await latestVersion(tx, key);
      if (!holdsResources(version)) return null;
      const applied = await tx.findOneBy(ProjectRecord, { key: plan.projectKey });
      return isLatestState(version, this.installation.keyedDigest(key), applied) ? version : null;
    });
    if (!found) return undefined;
    return { version: found.version, text: (await this.versions.open(found)).toString() };
  }
}
