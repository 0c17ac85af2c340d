import { off, on } from './switches.js';

export const REPO_FLAGS = [
  { name: 'autodiscover-mode', description: 'auto, enabled or disabled', defaultText: 'auto' },
  {
    name: 'autoplan-file-list',
    description: 'patterns of the files that discovery looks at',
    list: true,
    defaultText: 'Terraform and Terragrunt files',
    defaultIsProse: true,
  },
  {
    name: 'autoplan-modules-from-projects',
    description: 'patterns of files whose projects follow their local modules',
    list: true,
    defaultText: 'every project',
    defaultIsProse: true,
  },
  off('disable-repo-locking', 'let several pull requests plan and apply one project'),
  off('include-git-untracked-files', 'count the files that pre hooks add as changed'),
  on('parallel-plan', "run one command's plans side by side"),
  off('restrict-file-list', 'refuse to plan a project that the pull request does not change'),
] as const;
