import { inject } from 'vitest';

const found = inject('tools');

/** Absolute paths, and in `path` a value for PATH that holds all these programs and git. */
export const tools = {
  gitea: found.gitea,
  tofu: found.tofu,
  terraform: found.terraform,
  get bwrap(): string {
    if (!found.bwrap) throw new Error('This test needs bubblewrap, which runs only on Linux.');
    return found.bwrap;
  },
  /** Not always in `path`. */
  chromium: found.chromium,
  providerMirror: found.providerMirror,
  path: found.path,
};
