import { inject } from 'vitest';
import { thisHost } from '#cli/demo/tools/host';
import { ensureProgram, type TestProgram } from './programs.js';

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

const programs = new Map<TestProgram, Promise<string>>();

/** The absolute path of a program that only tests need, which is installed if it is missing. */
export function program(name: TestProgram): Promise<string> {
  const file = programs.get(name) ?? ensureProgram(thisHost(console.error), name);
  programs.set(name, file);
  return file;
}
