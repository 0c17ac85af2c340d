import { ForgeRefusedError, type Pull } from '#forge/forge';
import type { Runtime } from '../common/runtime.js';
import type { Repository } from '../repositories/repositories.js';

/** Never a fork's branch, nor the default one. */
export async function deleteMergedBranch(
  { forge, name }: Repository,
  pull: Pull,
  logger: Runtime['logger'],
): Promise<void> {
  if (pull.origin !== 'branch' || pull.headBranch === pull.defaultBranch) return;
  try {
    // A push since the merge would be lost with it.
    if ((await forge.getBranchHead(name, pull.headBranch)) !== pull.headSha) return;
    await forge.actions.deleteBranch(name, pull.headBranch);
  } catch (error) {
    if (!(error instanceof ForgeRefusedError)) throw error;
    logger.info(`The merged branch was not deleted. ${error.message}`);
  }
}
