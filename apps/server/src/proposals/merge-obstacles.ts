import type { ServerSettings } from '#config/settings';
import { inlineCode } from '#core/comment/inline-code';
import type { MergeObstacle } from '#forge/forge';
import type { PullView } from './pull-reader.js';

const answers = new WeakMap<PullView, Promise<string[]>>();

/** Read once for each view of a pull, however many projects it has. */
export function readMergeObstacles(
  view: PullView,
  { statusName, conversation }: ServerSettings,
): Promise<string[]> {
  // If our apply status is required, waiting for it before an apply would never end.
  const isLeftOut = (context: string) =>
    context === `${statusName}/apply` ||
    context.startsWith(`${statusName}/apply: `) ||
    conversation.ignoredStatusNames.some((name) => context.startsWith(`${name}/`));
  const answer =
    answers.get(view) ??
    view.repository.forge
      .findMergeObstacles(view.pull, isLeftOut)
      .then((found) => found.map(describeObstacle));
  answers.set(view, answer);
  return answer;
}

export function describeObstacle(obstacle: MergeObstacle): string {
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
