import { MERGE_METHODS } from '#core/command';
import type { ConversationSettings } from '../conversation-settings.js';
import type { FlagValues } from './flag-values.js';

export function readConversation(values: FlagValues): ConversationSettings {
  const emptyStatuses = [
    values.boolean('silence-vcs-status-no-plans'),
    values.boolean('silence-vcs-status-no-projects'),
  ];
  return {
    automerge: values.boolean('automerge'),
    automergeMethod: values.isGiven('automerge-method')
      ? values.oneOf('automerge-method', MERGE_METHODS)
      : null,
    stopLabels: {
      automerge: values.text('disable-automerge-label') || null,
      autoplan: values.text('disable-autoplan-label') || null,
      unlock: values.text('disable-unlock-label') || null,
    },
    reaction: values.text('emoji-reaction').replaceAll(':', '') || null,
    ignoredStatusNames: values.list('ignore-vcs-status-names'),
    foldOutdatedPlans: values.boolean('hide-prev-plan-comments'),
    hideUnchangedPlans: values.boolean('hide-unchanged-plan-comments'),
    silence: {
      forks: values.boolean('silence-fork-pr-errors'),
      noProjects: values.boolean('silence-no-projects'),
      emptyStatuses: emptyStatuses.includes(true),
    },
  };
}
