import type { ApplyTrigger, Notice } from '#core/notice';
import type { ProjectRef } from '#core/project';
import { code, paragraphs, projectTitles, shortSha, type Say } from './markdown.js';

export function mergedUnappliedText(
  { by, projects, keepsLocks }: Extract<Notice, { kind: 'merged-unapplied' }>,
  say: Say,
): string {
  const merged = by === null ? 'This pull was merged' : `${code(by)} merged this pull`;
  const what =
    projects.length > 0 ? `it was applied to ${projectTitles(projects)}` : 'it could be planned';
  return paragraphs(
    '## :warning: Merged but not applied',
    `${merged} before ${what}. **The base branch may now be ahead of the infrastructure.**`,
    `The merged commit is planned here. To finish, have that plan approved and comment ${say('apply')}. To give it up, comment ${say('unlock')}.`,
    keepsLocks
      ? 'Until then, this pull keeps its locks.'
      : 'This pull holds no locks meanwhile, so the next pull there plans these changes too.',
  );
}

export function calledOffText(projects: ProjectRef[], say: Say): string {
  return `This merge is no longer applied by itself to ${projectTitles(projects)}. Comment ${say('apply')} to go on, or ${say('unlock')} to give it up.`;
}

/** What is left to do for an approved plan. */
export function lastStep(trigger: ApplyTrigger, say: Say): string {
  if (trigger === 'command') return `comment ${say('apply')}`;
  return trigger === 'merge'
    ? 'merge this pull. The merged commit is planned, and applied by itself if that plan is the same'
    : 'the plan is applied by itself, as soon as nothing else blocks it';
}

export function givenUpText(projects: ProjectRef[]): string {
  const what = projects.length > 0 ? ` to ${projectTitles(projects)}` : '';
  return `**Given up.** What is left of this merged pull will not be applied${what} from here, and holds no locks. The base branch still has its changes, so **the next pull there will plan and apply them** unless they are reverted.`;
}

export function overtakenText({ mergedSha, commitSha }: { mergedSha: string; commitSha: string }) {
  return (
    commitSha !== mergedSha &&
    `This is a later commit than the merge, ${shortSha(mergedSha)}, whose plan could undo what was applied since.`
  );
}
