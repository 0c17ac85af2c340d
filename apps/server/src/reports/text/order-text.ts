import type { OrderBlocker, Removal } from '#core/gate/order';
import type { ProjectRef } from '#core/project';
import { code, listed, type Say } from './markdown.js';

const names = (values: string[]) => listed([...new Set(values)].map(code));

export function orderBlockerText(blocker: OrderBlocker, project: ProjectRef, say: Say): string {
  switch (blocker.kind) {
    case 'mock-outputs':
      return `**Mock outputs.** Terragrunt made up outputs of ${names(blocker.dirs)}, so this plan can never be applied. Once they are applied, this project is planned again with the real ones, and that plan needs its own approval. If they are applied already, remove the mock outputs that they lack, or ${code('skip_outputs')}.`;
    case 'directory-deleted':
      return [
        `**Directory deleted.** This pull removes ${code(project.dir)}, whose state still holds what is listed here. Merging would leave that running with no code to manage it.`,
        blocker.resembles !== null && moveText(blocker.resembles, blocker.managedState),
        `To destroy it, comment ${say('plan', project, '-- -destroy')}, then approve and apply that plan. To leave it running, an approver comments ${say('abandon', project)}. Or bring the directory back.`,
      ]
        .filter(Boolean)
        .join(' ');
    case 'dependant-pending':
      return `**Not ready.** ${code(blocker.project)} uses what this plan destroys, and is not applied yet. Apply that first.`;
    case 'earlier-group':
      return blocker.failed
        ? `**Skipped.** ${code(blocker.project)} in an earlier group was not applied, and ${code('abort_on_execution_order_fail')} is set. Mend that, then comment ${say('apply')} again.`
        : `**Not ready.** ${code(blocker.project)} in an earlier group is still waiting for its turn. This project follows it at the next ${say('apply')}.`;
  }
}

function moveText(dir: string, managedState: boolean): string {
  return managedState
    ? `It seems to have moved to ${code(dir)}, but no plan there uses this state. Managed state follows once ${code(dir)} has a plan, if it declares no backend, has no resources of its own, resembles no other deleted directory, and is under the same rules in the server's repos.yaml, with no fewer requirements in this repository's file.`
    : `It seems to have moved to ${code(dir)}, but no plan there uses this state. To keep the resources, give ${code(dir)} the same backend settings, or copy the state to its new place, and plan again.`;
}

export function removalNote({ movedTo }: Removal, unchanged: boolean): string {
  if (movedTo !== null)
    return `Moved to ${code(movedTo)}, which uses the same state. Nothing needs destroying.`;
  return unchanged
    ? 'Its state is empty, so the directory can go.'
    : 'This destroy plan was made from the base branch.';
}

export function failedRemovalNote(project: ProjectRef, say: Say): string {
  return `This pull deletes the directory, and no destroy plan could be made from the base branch. Mend that and comment ${say('plan', project, '-- -destroy')}, or have an approver comment ${say('abandon', project)} to leave its resources as they are.`;
}

export function waitingNote(waitsFor: string[]): string {
  return `**Waits for ${names(waitsFor)}.** After that is applied, this project is planned again by itself.`;
}

/** What follows for projects whose dependencies come first. */
export function laterText(waiting: string[], say: Say, byItself = false): string {
  return `${names(waiting)} ${waiting.length === 1 ? 'comes' : 'come'} later. A project is planned again by itself when its own dependency is applied, and keeps its approval only if the new plan is the same.${byItself ? '' : ` Then comment ${say('apply')} again.`}`;
}
