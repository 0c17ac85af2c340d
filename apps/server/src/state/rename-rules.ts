import type { StateHome } from '#core/gate/state-safety';
import type { ProjectRef } from '#core/project';
import { projectKeyOf } from '../projects/project-key.js';
import type { Proposal } from '../proposals/proposal.entity.js';
import type { StateRename } from './state.entities.js';

export type Place = { repoId: string } & Pick<ProjectRef, 'dir' | 'workspace'>;

/** The pull for which a directory is planned. */
export interface Viewpoint {
  proposalId: string;
  baseBranch: string;
}

export type KnownRename = StateRename & {
  pull: Pick<Proposal, 'state' | 'headSha' | 'baseBranch'>;
};

/** Never by name, so that renaming a project, or declaring a second, does not lose its state. */
export function ownStateKey({ repoId, dir, workspace }: Place): string {
  return projectKeyOf(repoId, { dir, workspace, name: null }, false);
}

/**
 * Until a rename is merged, both names lead to one state, as two directories with one backend key
 * do. So a closed pull leaves nothing to undo, even if it was applied. `renames` are oldest first.
 */
export function followRenames(
  place: Place,
  renames: KnownRename[],
  viewpoint: Viewpoint | null,
): { key: string; proposed: StateHome | null } {
  let key = ownStateKey(place);
  let proposed: StateHome | null = null;
  for (const rename of renames.filter(({ pull }) => pull.state !== 'closed')) {
    const { id, fromDir, toDir, stateKey } = rename;
    if (toDir === place.dir && rename.acceptedIn !== null) [key, proposed] = [stateKey, null];
    else if (toDir === place.dir && viewpoint && isSeenFrom(rename, viewpoint))
      proposed = { key: stateKey, rename: { id, from: fromDir } };
    else if (fromDir === place.dir && freesOldName(rename))
      [key, proposed] = [JSON.stringify([ownStateKey(place), id]), null];
  }
  return { key, proposed };
}

/** A pull that was merged without its apply leaves the move for the next one to accept. */
function isSeenFrom({ proposalId, pull }: KnownRename, viewpoint: Viewpoint): boolean {
  return (
    proposalId === viewpoint.proposalId ||
    (pull.state === 'merged' && pull.baseBranch === viewpoint.baseBranch)
  );
}

/** Only when the old directory is surely gone: it would plan to create everything again. */
function freesOldName({ pull, ...rename }: KnownRename): boolean {
  return (
    rename.acceptedIn === rename.proposalId &&
    rename.intoDefaultBranch &&
    pull.state === 'merged' &&
    pull.headSha === rename.headSha &&
    pull.baseBranch === rename.baseBranch
  );
}
