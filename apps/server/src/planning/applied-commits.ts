import { Not } from 'typeorm';
import { steersPlan } from '#core/comment/plan-args';
import type { PullAddress } from '../common/pull-address.js';
import type { Transaction } from '../database/database.js';
import { Plan } from '../plans/plan.entity.js';
import type { Proposals } from '../proposals/proposals.js';

const MOST_UNCHANGED = 50;

/** The commits that other pulls are known to have brought this pull's projects up to. */
export async function findAppliedByOthers(
  tx: Transaction,
  proposals: Proposals,
  pull: PullAddress,
): Promise<string[]> {
  const commits: (string | null | undefined)[] = [];
  const order = { createdAt: 'DESC' } as const;
  for (const { project } of await proposals.members(tx, pull)) {
    const others = { projectKey: project.projectKey, number: Not(pull.number) };
    const last = await tx.findOne(Plan, { where: { ...others, status: 'spent' }, order });
    if (last)
      commits.push(last.baseSha, last.commitSha, (await proposals.find(tx, last))?.mergedSha);
    // The revert of an unapplied merge needs no apply, and that merge would undo it all the same.
    const where = { ...others, status: 'no-changes', preview: false } as const;
    for (const plan of await tx.find(Plan, { where, order, take: MOST_UNCHANGED })) {
      const other = await proposals.find(tx, plan);
      if (other?.headSha === plan.basis.headSha && !steersPlan(plan.args))
        commits.push(other.mergedSha);
    }
  }
  return commits.filter((sha) => typeof sha === 'string');
}
