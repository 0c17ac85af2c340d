import { inlineCode } from '#core/comment/inline-code';
import type { MergeObstacle } from '#forge/forge';
import type { PullView } from '../proposals/pull-reader.js';

const answers = new WeakMap<PullView, Promise<string[]>>();

/** Read once for each view of a pull, however many projects it has. */
export function readMergeObstacles(view: PullView, statusName: string): Promise<string[]> {
  // If our apply status is required, waiting for it before an apply would never end.
  const isOwnStatus = (context: string) =>
    context === `${statusName}/apply` || context.startsWith(`${statusName}/apply: `);
  const answer =
    answers.get(view) ??
    view.repository.forge
      .findMergeObstacles(view.pull, isOwnStatus)
      .then((found) => found.map(describe));
  answers.set(view, answer);
  return answer;
}

function describe(obstacle: MergeObstacle): string {
  switch (obstacle.kind) {
    case 'draft':
      return 'it is a draft';
    case 'conflict':
      return 'it conflicts with its base';
    case 'outdated':
      return 'its branch is behind the base';
    case 'changes-requested':
      return 'changes are requested';
    case 'reviews-missing':
      return 'required reviews are missing';
    case 'check':
      return `the required check ${inlineCode(obstacle.context)} has not passed`;
    case 'forge-says':
      return `the forge reports it as ${inlineCode(obstacle.state)}`;
  }
}
