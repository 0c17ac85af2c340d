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
  {
    name: 'disable-repo-locking',
    description: 'let several pull requests plan and apply one project',
    boolean: true,
    defaultText: 'false',
  },
  {
    name: 'include-git-untracked-files',
    description: 'count the files that pre hooks add as changed',
    boolean: true,
    defaultText: 'false',
  },
  {
    name: 'parallel-plan',
    description: "run one command's plans side by side",
    boolean: true,
    defaultText: 'true',
  },
  {
    name: 'restrict-file-list',
    description: 'refuse to plan a project that the pull request does not change',
    boolean: true,
    defaultText: 'false',
  },
] as const;
