import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { GitConfig, GitVariables } from './environment.js';
import { runGit, streamGit, type GitResult } from './git-command.js';
import { objectFormatOf } from './object-id.js';

interface StreamOptions {
  input?: string | Readable;
  variables?: GitVariables;
  config?: GitConfig;
}

/** Runs git in one repository. It is named outright, so git never finds one further up. */
export class Repository {
  constructor(readonly gitDir: string) {}

  /** Makes a repository that can hold `sha`, and copies no hooks into it. */
  static async init(dir: string, sha: string, options: string[] = []): Promise<void> {
    const args = ['init', ...options, `--object-format=${objectFormatOf(sha)}`, dir];
    await runGit(args, { GIT_TEMPLATE_DIR: '', GIT_DEFAULT_REF_FORMAT: 'files' });
  }

  run(
    args: string[],
    options: { variables?: GitVariables; answers?: readonly number[] } = {},
  ): Promise<GitResult> {
    return runGit(args, { ...options.variables, GIT_DIR: this.gitDir }, options.answers);
  }

  /** For a command that may well print nothing, after which simple-git would wait for 50 ms. */
  async quietly(args: string[], options: StreamOptions = {}): Promise<string> {
    return text(this.stream(args, options));
  }

  async text(args: string[], variables: GitVariables = {}): Promise<string> {
    return (await this.run(args, { variables })).stdout.toString().trim();
  }

  async lines(args: string[]): Promise<string[]> {
    return (await this.text(args)).split('\n').filter(Boolean);
  }

  stream(args: string[], options: StreamOptions): Readable {
    return streamGit(args, { ...options.variables, GIT_DIR: this.gitDir }, options);
  }
}
