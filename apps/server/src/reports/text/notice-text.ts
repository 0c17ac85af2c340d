import type { CommandName } from '#core/command';
import type { ApprovalAnswer, Notice } from '#core/notice';
import type { ProjectRef } from '#core/project';
import { pullName } from '../../common/pull-address.js';
import { abandonText } from './abandon-text.js';
import { calledOffText, givenUpText, lastStep, mergedUnappliedText } from './after-merge-text.js';
import { blockerText, DISCOUNTS, problemText } from './blocker-text.js';
import { clickedBy } from './clicked-by.js';
import { hookFailureText } from './hook-text.js';
import {
  bullets,
  code,
  counted,
  fenced,
  listed,
  paragraphs,
  projectTitle,
  projectTitles,
  shortSha,
  type Say,
} from './markdown.js';
import { notMergedText } from './merge-text.js';
import { policyAnswerText } from './policy-text.js';

const MOST_ANSWERS = 100;
const ROOM_FOR_ANSWERS = 50_000;

const NOTHING_TO_DO: Record<CommandName, string> = {
  plan: 'This pull changes no project. If `atlantis.yaml` lists projects, a new one has to be listed there too; `-d DIR` plans any directory.',
  apply: 'Every project of this pull is applied or unchanged.',
  approve: 'No plan of this pull is waiting to be applied.',
  approve_policies:
    'No project that matches has a failed policy to approve, or an approval to clear.',
  resolve: 'No project of this pull is unresolved.',
  recover: 'This pull has no project. Choose one with `-d` or `-p`.',
  abandon: 'No project that matches is deleted by this pull and has a state left to account for.',
  unlock: 'This pull holds no locks and no plans.',
  cancel: 'Nothing is queued or running for this pull.',
  version: 'This pull has no project. Choose one with `-d` or `-p`.',
  import: 'This pull has no project. Choose one with `-d` or `-p`.',
  state: 'This pull has no project. Choose one with `-d` or `-p`.',
};

function answerList<Answer extends { project: ProjectRef }>(
  answers: Answer[],
  textOf: (answer: Answer) => string,
  noun: string,
): string {
  let room = ROOM_FOR_ANSWERS;
  const lines = answers
    .slice(0, MOST_ANSWERS)
    .map((answer) => `${projectTitle(answer.project)}: ${textOf(answer)}`)
    .filter((line) => (room -= line.length) > 0);
  const more = answers.length - lines.length;
  return paragraphs(bullets(lines), more > 0 && `And ${counted(more, noun)}.`);
}

export function noticeText(notice: Notice, say: Say): string {
  switch (notice.kind) {
    case 'text':
      return notice.markdown;
    case 'apply-hook-failed':
      return hookFailureText(notice, `Nothing was applied. Comment ${say('apply')} to try again.`);
    case 'problem':
      return paragraphs('### Cannot plan', problemText(notice.problem, say));
    case 'needs-writer':
      return `No one with write access pushed ${shortSha(notice.headSha)}, and planning runs its code. Someone with write access should read the changes, then comment ${say('plan')}.`;
    case 'head-moved':
      return `**Not planned.** That comment came before Planlock saw the head ${shortSha(notice.headSha)}, so it may have meant another commit. Read the changes, then comment ${say('plan')} again.`;
    case 'no-write-access':
      return `**Not allowed.** ${say(notice.command)} needs write access to this repository, which ${code(notice.user)} does not have. Ask someone who has it.`;
    case 'write-access-unknown':
      return `**Not run.** The webhook for ${code(notice.user)}'s ${say(notice.command)} never arrived, and without it the forge does not tell whether they have write access. Comment again.`;
    case 'no-apply-worker':
      return `**Queued.** No apply worker is running. The apply starts when one is, unless you comment ${say('cancel')}. If none is about to start, tell whoever runs Planlock.`;
    case 'pull-closed':
      return `**Not run.** This pull is closed. Reopen it, or open a new one, to use ${say(notice.command)}.`;
    case 'nothing-to-do':
      return `**Nothing to ${['approve_policies', 'version', 'state'].includes(notice.command) ? 'do' : notice.command}.** ${
        notice.selected
          ? `No project of this pull that matches has anything to ${notice.command}. Check the directory, workspace or name against the plan's comment.`
          : NOTHING_TO_DO[notice.command]
      }`;
    case 'command-failed':
      return `**Not run.** ${notice.message}`;
    case 'forge-refused':
      return paragraphs(
        `**Not run.** The forge refused a question that ${say(notice.command)} depends on. Mend that, then comment again.`,
        fenced(notice.message),
      );
    case 'approval':
      return paragraphs(
        `### Approval by ${code(notice.user)}`,
        answerList(notice.answers, (answer) => answerText(answer, say), 'more project'),
        notice.answers.every(({ outcome }) => outcome === 'ineligible') &&
          '**Next:** ask someone else with write access to approve.',
        applyStep(notice, say),
      );
    case 'policy-approval':
      return paragraphs(
        `### Policy approval by ${code(notice.user)}`,
        answerList(notice.answers, (answer) => policyAnswerText(answer, say), 'more answer'),
      );
    case 'cancelled':
      return paragraphs(
        '### Cancelled',
        notice.plans.length > 0 &&
          `Planning was stopped for ${projectTitles(notice.plans)}. Comment ${say('plan')} to start again.`,
        notice.applies.length > 0 &&
          `The apply of ${projectTitles(notice.applies)} had not started; the plan can still be applied.`,
        notice.interrupted.length > 0 &&
          `The apply of ${projectTitles(notice.interrupted)} is being interrupted. The engine saves its state first, and its result follows.`,
        notice.calledOff !== undefined && calledOffText(notice.calledOff, say),
      );
    case 'abandonment':
      return abandonText(notice.user, notice.answers, say);
    case 'resolved':
      return `**Resolved.** ${code(notice.user)} vouches that the state of ${projectTitles(notice.projects)} matches the real infrastructure. Open pulls are planned again, and can be applied once approved.`;
    case 'released':
      return notice.givenUp ? givenUpText(notice.givenUp) : releasedText(notice, say);
    case 'merged-unapplied':
      return mergedUnappliedText(notice, say);
    case 'merge-finished':
      return '**Done.** Everything that this pull merged is applied. Its locks were released.';
    case 'versions':
      return answerList(
        notice.answers,
        ({ engine }) =>
          engine
            ? `${engine.name === 'opentofu' ? 'OpenTofu' : 'Terraform'} v${engine.version}`
            : `no engine is available; ${say('plan')} tells why`,
        'more project',
      );
    case 'plan-replaced':
      return '**Not run.** That is no longer the latest plan of its project. Open the latest plan, read it, and try there.';
    case 'not-merged':
      return notMergedText(notice.blockers);
    case 'from-console':
      return paragraphs(
        noticeText(notice.reply, say),
        `Asked for by ${clickedBy(notice.user)}${notice.reason === null ? '.' : `: ${code(notice.reason)}`}`,
      );
    case 'deadlock':
      return `**This pull and ${pullName(notice.withPull)} are waiting for each other's locks.** Each has applied a project that the other needs, so neither can go on. Comment ${say('unlock')} on one of them, and plan it again once the other is merged.`;
  }
}

function applyStep(
  { answers, trigger = 'command' }: Extract<Notice, { kind: 'approval' }>,
  say: Say,
): string | false {
  const needed = answers.flatMap((answer) =>
    answer.outcome === 'approved' && !answer.unchanged && !answer.remaining?.length
      ? answer.required
      : [],
  );
  const when = needed.some((required) => required > 1) ? 'once enough people have approved, ' : '';
  return needed.length > 0 && `**Next:** ${when}${lastStep(trigger, say)}.`;
}

export function answerText(answer: ApprovalAnswer, say: Say): string {
  switch (answer.outcome) {
    case 'approved':
      return [
        `approved${answer.accepted.length > 0 ? `, accepting ${listed(answer.accepted.map(code))}` : ''}.`,
        ...(answer.required > 1 ? [`It needs ${answer.required} approvers in all.`] : []),
        ...(answer.needless?.length
          ? [`It has no ${listed(answer.needless.map(code))} that can be accepted.`]
          : []),
        ...(answer.remaining?.length
          ? [
              answer.unchanged
                ? 'The apply status is still held back.'
                : 'It cannot be applied yet.',
            ]
          : []),
        ...(answer.remaining ?? []).map((blocker) => blockerText(blocker, answer.project, say)),
      ].join(' ');
    case 'ineligible':
      return `**not counted**, because ${DISCOUNTS[answer.why]}.`;
    case 'no-plan':
      return `**not counted**, because it has no published plan that could be applied. Wait for one, or comment ${say('plan', answer.project)}.`;
    case 'plan-after-command':
      return '**not counted**, because its plan was published after that comment. Read the plan, then approve again.';
  }
}

function releasedText(notice: Extract<Notice, { kind: 'released' }>, say: Say): string {
  const what = notice.projects.length > 0 ? ` for ${projectTitles(notice.projects)}` : '';
  return paragraphs(
    notice.appliedNotMerged.length > 0 &&
      paragraphs(
        '## :warning: Applied but not merged',
        `This pull was applied, in whole or in part, to ${projectTitles(notice.appliedNotMerged)}, and the base branch does not have its changes. **The next apply from another pull will undo them.** Merge this pull, or revert its changes here and apply that.`,
      ),
    `Locks were released and plans discarded${what}.${notice.by === 'unlock' ? ` Comment ${say('plan')} to take them again.` : ''}`,
  );
}
