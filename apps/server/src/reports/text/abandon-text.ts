import type { AbandonAnswer } from '#core/notice';
import { DISCOUNTS } from './blocker-text.js';
import { code, counted, paragraphs, projectTitle, type Say } from './markdown.js';

export function abandonText(user: string, answers: AbandonAnswer[], say: Say): string {
  return paragraphs(...answers.map((answer) => answerText(user, answer, say)));
}

function answerText(user: string, answer: AbandonAnswer, say: Say): string {
  const title = projectTitle(answer.project);
  const again = say('abandon', answer.project);
  switch (answer.outcome) {
    case 'ineligible':
      return `**Not abandoned.** ${code(user)} cannot abandon ${title}: ${DISCOUNTS[answer.why]}. Ask someone who could approve its apply to comment ${again}.`;
    case 'unresolved':
      return `**Not abandoned.** An earlier apply of ${title} is unresolved. Deal with it and comment ${say('resolve', answer.project)} first.`;
    case 'agreed':
      return answer.missing > 0
        ? `**Not abandoned yet.** ${code(user)} agrees to abandon ${title}. It takes ${counted(answer.missing, 'more approver')} to comment ${again}.`
        : `**Abandoned.** ${code(user)} leaves the resources of ${title} running, with nothing to manage them. Its state stays where it is. This holds until the pull's diff changes.`;
  }
}
