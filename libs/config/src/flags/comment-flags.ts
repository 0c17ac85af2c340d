import { off } from './switches.js';

export const COMMENT_FLAGS = [
  off('enable-regexp-cmd', 'read -p in comments as a regular expression'),
  off('disable-apply-all', 'refuse an apply comment without -d, -w or -p'),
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
