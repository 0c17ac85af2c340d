import { off } from './switches.js';

export const CONVERSATION_FLAGS = [
  off('automerge', 'merge a pull request once all its projects are applied'),
  {
    name: 'automerge-method',
    description: 'merge, rebase or squash',
    defaultText: "the repository's choice",
    defaultIsProse: true,
  },
  { name: 'disable-automerge-label', description: 'label that stops automerge' },
  { name: 'disable-autoplan-label', description: 'label that stops autoplan' },
  { name: 'disable-unlock-label', description: 'label that refuses unlock in a comment' },
  { name: 'emoji-reaction', description: 'reaction to each command, such as eyes' },
  {
    name: 'ignore-vcs-status-names',
    description: 'other servers whose statuses mergeable leaves out',
    list: true,
  },
  off('hide-prev-plan-comments', 'fold plan comments whose plans were all replaced'),
  off('hide-unchanged-plan-comments', 'only count projects without changes in plan comments'),
  off('silence-fork-pr-errors', 'say nothing on pull requests from forks that are not allowed'),
  off('silence-no-projects', 'say nothing to a command that matches no project'),
  off('silence-vcs-status-no-plans', 'set no statuses on a pull request without projects'),
  off('silence-vcs-status-no-projects', 'the same as --silence-vcs-status-no-plans'),
] as const;
