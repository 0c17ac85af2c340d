import { In } from 'typeorm';
import type { Unresolved } from '#core/gate/blocker';
import type { StateHome } from '#core/gate/state-safety';
import { DEFAULT_WORKSPACE, refOf } from '#core/project';
import type { Transaction } from '../database/database.js';
import type { Plan } from '../plans/plan.entity.js';
import { ProjectRecord } from '../projects/project-record.entity.js';
import { Proposal } from '../proposals/proposal.entity.js';
import { followRenames, ownStateKey, type Place, type Viewpoint } from './rename-rules.js';
import { holdsResources, latestVersion } from './state-versions.js';
import { StateRename } from './state.entities.js';

/** Without a viewpoint, only accepted renames count. */
export async function findStateHome(
  tx: Transaction,
  place: Place,
  viewpoint: Viewpoint | null = null,
): Promise<StateHome> {
  const { repoId, dir, workspace } = place;
  if (workspace !== DEFAULT_WORKSPACE) return { key: ownStateKey(place), rename: null };
  const rows = await tx.find(StateRename, {
    where: [
      { repoId, fromDir: dir },
      { repoId, toDir: dir },
    ],
    order: { createdAt: 'ASC', id: 'ASC' },
  });
  const renames = [];
  for (const row of rows)
    renames.push(
      Object.assign(row, { pull: await tx.findOneByOrFail(Proposal, { id: row.proposalId }) }),
    );
  const { key, proposed } = followRenames(place, renames, viewpoint);
  return proposed && !holdsResources(await latestVersion(tx, key))
    ? proposed
    : { key, rename: null };
}

export function findHomeOfPlan(tx: Transaction, plan: Plan): Promise<StateHome> {
  return findStateHome(tx, plan, {
    proposalId: plan.proposalId,
    baseBranch: plan.basis.baseBranch,
  });
}

/** For an apply that has passed the gate. */
export async function acceptRename(tx: Transaction, plan: Plan): Promise<void> {
  const id = plan.state?.renamedFrom === undefined ? undefined : plan.stateHome?.rename?.id;
  if (id) await tx.update(StateRename, { id }, { acceptedIn: plan.proposalId });
}

/** Neither name of a renamed directory gets around what the other has left unresolved. */
export async function findUnresolvedUnderOtherName(
  tx: Transaction,
  plan: Plan | null,
): Promise<Unresolved | null> {
  if (!plan?.stateHome) return null;
  const { records } = await findUsers(tx, plan, plan.stateHome.key);
  // A name that has since been applied to another state no longer counts.
  const record = records.find(
    ({ dir, unresolved, locationDigest }) =>
      unresolved && dir !== plan.dir && [null, plan.state?.locationDigest].includes(locationDigest),
  );
  return record?.unresolved
    ? { cause: record.unresolved, pullNumber: record.lastPullNumber, otherName: refOf(record) }
    : null;
}

/** The directories whose plans may rest on a state, and their projects' records. */
export async function findUsers(tx: Transaction, place: Place, stateKey: string) {
  const { repoId, workspace } = place;
  const renames = await tx.findBy(StateRename, { repoId, stateKey });
  const dirs = [...new Set([place.dir, ...renames.flatMap((one) => [one.fromDir, one.toDir])])];
  return { dirs, records: await tx.findBy(ProjectRecord, { repoId, workspace, dir: In(dirs) }) };
}
