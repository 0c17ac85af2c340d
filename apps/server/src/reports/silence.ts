import type { ConversationSettings } from '#config/conversation-settings';
import type { Notice } from '#core/notice';

/** For a repository that several servers share, each with projects of its own. */
export function isSilenced(
  notice: Notice,
  silence: ConversationSettings['silence'],
  pullHasProjects: boolean,
): boolean {
  if (notice.kind === 'problem') return silence.forks && notice.problem.kind === 'fork';
  if (notice.kind !== 'nothing-to-do') return false;
  return silence.noProjects && (notice.selected || !pullHasProjects);
}
