import type { ServerSettings } from '#config/settings';
import { projectLabel } from '#core/project';
import { problemText } from '../reports/text/blocker-text.js';
import {
  bullets,
  code,
  counted,
  paragraphs,
  projectTitle,
  sayWith,
  shortSha,
} from '../reports/text/markdown.js';
import type { QueueProblem, Verdict } from './verdict.js';

const MOST_LISTED = 20;

export function statusDescription(verdict: Verdict): string {
  if (verdict.state === 'success') {
    return verdict.projects === 0
      ? 'This commit changes no project.'
      : `${counted(verdict.projects, 'project')} with the inputs that were planned.`;
  }
  if (verdict.state === 'failure') {
    const [first, ...more] = verdict.problems.map(summary);
    return more.length > 0 ? `${first} (And ${more.length} more.)` : (first ?? '');
  }
  switch (verdict.waitsFor) {
    case 'check':
      return 'Comparing inputs with the plans...';
    case 'rebuild':
      return 'Waiting for the queue to build this commit again.';
    case 'pull':
      return `Waiting for the result of #${verdict.pull}.`;
    case 'removal':
      return `Waiting for #${verdict.pull}, which has failed, to leave the queue.`;
  }
}

function summary(problem: QueueProblem): string {
  switch (problem.kind) {
    case 'status':
      return `${problem.context} is not green on #${problem.pull}.`;
    case 'inputs-changed':
      return `Other inputs than were planned: ${projectLabel(problem.project)}.`;
    case 'unplanned':
      return `Changed, but not planned: ${projectLabel(problem.project)}.`;
    case 'generated-files':
      return `Files that the hooks of #${problem.pull} write have changed.`;
    case 'unreadable':
      return 'The projects of this commit cannot be read.';
    case 'behind-failure':
      return `It holds #${problem.pull}, which has failed.`;
  }
}

export function failureText(
  number: number,
  sha: string,
  problems: QueueProblem[],
  settings: Pick<ServerSettings, 'executableName' | 'checkoutStrategy'>,
): string {
  const listed = problems.slice(0, MOST_LISTED).flatMap((problem) => reason(problem, number));
  if (problems.length > MOST_LISTED) listed.push(`and ${problems.length - MOST_LISTED} more`);
  const unreadable = problems.find((problem) => problem.kind === 'unreadable');
  return paragraphs(
    `**The merge queue's commit ${shortSha(sha)} failed**, because:`,
    bullets(listed),
    unreadable && problemText(unreadable.problem, sayWith(settings.executableName)),
    nextStep(problems, settings.checkoutStrategy),
  );
}

function reason(problem: QueueProblem, number: number): string {
  const name = (pull: number) => (pull === number ? 'this pull' : `#${pull}`);
  switch (problem.kind) {
    case 'status':
      return `${code(problem.context)} is not green on ${name(problem.pull)}: ${code(problem.description)}`;
    case 'inputs-changed':
      return `${projectTitle(problem.project)} has other inputs there than in the plan of ${name(problem.pull)}`;
    case 'unplanned':
      return `it changes ${projectTitle(problem.project)}, which no pull in it has planned`;
    case 'generated-files':
      return `it changes files that the pre-workflow hooks of ${name(problem.pull)} write over`;
    case 'unreadable':
      return 'its projects cannot be read';
    case 'behind-failure':
      return `it holds #${problem.pull}, which has failed`;
  }
}

function nextStep(problems: QueueProblem[], strategy: ServerSettings['checkoutStrategy']): string {
  const again = 'add this pull to the queue again';
  if (problems.every(({ kind }) => kind === 'behind-failure'))
    return `Once that pull has left the queue, ${again}.`;
  if (problems.every(({ kind }) => kind === 'status'))
    return `Once those statuses are green, ${again}.`;
  const replan =
    strategy === 'merge'
      ? 'Planlock then plans whatever they change for this pull.'
      : 'Then update this branch from its base, so that it is planned with their changes.';
  return `Let the pulls ahead merge. ${replan} Once its statuses are green, ${again}.`;
}
