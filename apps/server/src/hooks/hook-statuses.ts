import type { CommitStatus } from '#forge/forge';
import type { LinkTo } from '../common/console-links.js';
import type { HookRun } from './hook-run.entity.js';

/** Each hook's latest verdict. `runs` are those of one head, oldest first. */
export function hookStatuses(runs: HookRun[], statusName: string, linkTo: LinkTo): CommitStatus[] {
  const statuses = new Map<string, CommitStatus>();
  for (const { id, occasion, verdicts, status, cause } of runs) {
    for (const { description, state, text } of verdicts) {
      const context = `${statusName}/${occasion.when}_workflow_hook: ${description}`;
      // Otherwise a busy base would keep a required status pending.
      if (status === 'waiting' && cause === null && statuses.has(context)) continue;
      statuses.set(context, { context, state, description: text, targetUrl: linkTo('hooks', id) });
    }
  }
  return [...statuses.values()];
}
