import { head } from '#core/cut-text';
import type { PolicyAnswer } from '#core/notice';
import type { PolicyStanding } from '#core/policy';
import { DISCOUNTS } from './blocker-text.js';
import { code, counted, fenced, folded, listed, paragraphs, type Say } from './markdown.js';

const ROOM_FOR_OUTPUTS = 6000;

function verdictText({ outcome, approvers, required }: PolicyStanding): string {
  if (outcome === 'passed') return 'passed';
  if (outcome === 'error') return '**could not run**';
  if (approvers.length === 0) return '**failed**';
  const still = approvers.length < required ? `; it needs ${required} owners in all` : '';
  return `**failed**, and ${listed(approvers.map(code))} approved that on an earlier plan${still}`;
}

function standingText(standing: PolicyStanding, room: number): string {
  const { set, outcome, output } = standing;
  const excerpt =
    output.length > room
      ? `${head(output, room)}\n... cut to fit; the run's log has all of it.`
      : output;
  const block = excerpt !== '' && fenced(excerpt);
  return paragraphs(
    `Policy set ${code(set)} ${verdictText(standing)}.`,
    block && (outcome === 'passed' ? folded('Output', block) : block),
  );
}

/** For a plan's comment. Empty if there is nothing to say. */
export function policiesText(standings: PolicyStanding[], quiet: boolean): string {
  const shown = standings.filter(({ outcome }) => !quiet || outcome !== 'passed');
  const room = Math.floor(ROOM_FOR_OUTPUTS / shown.length);
  return paragraphs(...shown.map((standing) => standingText(standing, room)));
}

export function policyAnswerText(answer: PolicyAnswer, say: Say): string {
  switch (answer.outcome) {
    case 'approved':
      return `approved ${code(answer.set)}.${answer.missing > 0 ? ` It needs ${counted(answer.missing, 'more owner')}.` : ''}`;
    case 'cleared':
      return `cleared every approval of ${code(answer.set)}.`;
    case 'could-not-run':
      return `**not counted** for ${code(answer.set)}, because that set could not run. Have the server's operator mend it, then comment ${say('plan', answer.project)}.`;
    case 'ineligible':
      return `**not counted** for ${code(answer.set)}, because ${answer.why === 'not-an-owner' ? 'they are not one of its owners' : DISCOUNTS[answer.why]}.`;
    case 'no-plan':
      return `**not counted**, because it has no published plan. Wait for one, or comment ${say('plan', answer.project)}.`;
    case 'plan-after-command':
      return '**not counted**, because its plan was published after that comment. Read the plan, then approve again.';
  }
}
