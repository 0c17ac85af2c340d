import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { DEFAULT_WORKSPACE } from '#core/project';
import { proposalIdOf, type PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import type { PullView } from '../proposals/pull-reader.js';
import { guardsAlike } from '../state/state-guards.js';
import { findStateHome } from '../state/state-homes.js';
import { holdsResources, latestVersion } from '../state/state-versions.js';
import { StateRename } from '../state/state.entities.js';
import { ProjectConfig } from './project-config.js';
import type { Survey, Target } from './survey.js';

type Move = Pick<StateRename, 'fromDir' | 'toDir' | 'acceptedIn'>;

/** Keeps the list of the managed projects' directories that a pull renames. */
@Injectable()
export class Renames {
  constructor(
    private readonly config: ProjectConfig,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** Before anything is planned. A rename that was seen once outlasts later edits of the files. */
  async note(tx: Transaction, view: PullView, survey: Survey, all: Target[]): Promise<void> {
    const targets = all.filter(({ project }) => project.workspace === DEFAULT_WORKSPACE);
    const { repoId, pull } = view;
    const { headSha, baseBranch } = pull;
    const proposalId = proposalIdOf(view);
    const seen = { headSha, baseBranch, intoDefaultBranch: baseBranch === pull.defaultBranch };

    const taken = new Set<string>();
    for (const known of await tx.findBy(StateRename, { repoId, proposalId })) {
      const { id, fromDir, toDir } = known;
      // A merge reaches the base a moment before the pull shows as merged.
      if (survey.found.isInBase && known.headSha === headSha) continue;
      if (this.mayFollow(repoId, targets, known)) {
        await tx.update(StateRename, id, seen);
        taken.add(fromDir).add(toDir);
      } else await tx.delete(StateRename, id);
    }

    const stateIn = async (dir: string) => {
      const place = { repoId, dir, workspace: DEFAULT_WORKSPACE };
      const { key } = await findStateHome(tx, place, { proposalId, baseBranch });
      return holdsResources(await latestVersion(tx, key)) ? key : null;
    };
    for (const { fromDir, toDir } of findLikelyRenames(targets)) {
      if (taken.has(fromDir) || taken.has(toDir)) continue;
      if (!this.mayFollow(repoId, targets, { fromDir, toDir, acceptedIn: null })) continue;
      const stateKey = await stateIn(fromDir);
      if (stateKey === null || (await stateIn(toDir)) !== null) continue;
      const own = { id: randomUUID(), repoId, proposalId, createdAt: this.runtime.now() };
      await tx.insert(StateRename, { ...own, ...seen, fromDir, toDir, stateKey });
    }
  }

  /** The new name may get a state of its own meanwhile, which reopening must not displace. */
  async endAcceptance(tx: Transaction, closed: PullAddress): Promise<void> {
    await tx.update(StateRename, { proposalId: proposalIdOf(closed) }, { acceptedIn: null });
  }

  private mayFollow(repoId: string, targets: Target[], { fromDir, toDir, acceptedIn }: Move) {
    const gone = targets.filter(({ project, removal }) => removal && project.dir === fromDir);
    const heirs = targets.filter(
      ({ project, removal, problem }) => !removal && problem !== 'missing' && project.dir === toDir,
    );
    if (gone.length === 0 || heirs.length === 0) return false;
    // Once the state is the new name's, the pull may go on to move it out.
    if (acceptedIn === null && !heirs.some(({ managedState }) => managedState)) return false;
    const guardsOf = ({ project, overrides }: Target) => ({
      server: this.config.settingsOf(repoId, { ...project, overrides: null }),
      effective: this.config.settingsOf(repoId, { ...project, overrides }),
    });
    return gone.every((from) => heirs.every((to) => guardsAlike(guardsOf(from), guardsOf(to))));
  }
}

/** A directory that resembles several deleted ones takes the state of none. */
function findLikelyRenames(targets: Target[]): { fromDir: string; toDir: string }[] {
  const pairs = new Map<string, string>();
  for (const { project, removal, managedState } of targets)
    if (managedState && removal?.resembles) pairs.set(project.dir, removal.resembles);
  const wanted = [...pairs.values()];
  return [...pairs]
    .filter(([, toDir]) => wanted.indexOf(toDir) === wanted.lastIndexOf(toDir))
    .map(([fromDir, toDir]) => ({ fromDir, toDir }));
}
