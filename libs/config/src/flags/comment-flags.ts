export const COMMENT_FLAGS = [
  {
    name: 'enable-regexp-cmd',
    description: 'read -p in comments as a regular expression',
    boolean: true,
    defaultText: 'false',
  },
  {
    name: 'disable-apply-all',
    description: 'refuse an apply comment without -d, -w or -p',
    boolean: true,
    defaultText: 'false',
  },
  {
    name: 'blocked-extra-args',
    description: "engine's arguments to refuse in comments, beside those that always are",
    list: true,
  },
  {
    name: 'var-file-allowlist',
    description: 'directories outside the repository that -var-file may read',
    list: true,
  },
] as const;
