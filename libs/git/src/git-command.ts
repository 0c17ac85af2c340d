import { spawn } from 'node:child_process';
import { PassThrough, pipeline, type Readable } from 'node:stream';
import { simpleGit } from 'simple-git';
import { BASE_CONFIG, gitEnvironment, type GitConfig, type GitVariables } from './environment.js';

const STDERR_LIMIT = 16 * 1024;

export class GitError extends Error {
  constructor(
    args: readonly string[],
    /** Null if a signal ended git. */
    readonly exitCode: number | null,
    readonly stderr: string,
  ) {
    super(`git ${args[0]} failed (${exitCode ?? 'killed'}): ${stderr.trim()}`);
  }
}

export interface GitResult {
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

/** Rejects with `GitError` unless git ends with one of `answers`. */
export async function runGit(
  args: string[],
  variables: GitVariables = {},
  answers: readonly number[] = [0],
): Promise<GitResult> {
  const env = gitEnvironment(variables);
  const result: GitResult = { exitCode: -1, stdout: Buffer.alloc(0), stderr: '' };
  const git = simpleGit({
    baseDir: '/',
    allowEnvironment: Object.keys(env),
    allowConfig: Object.keys(BASE_CONFIG),
    // By default output may be cut off 50 ms after git exits, which a busy machine can reach.
    completion: { onClose: true, onExit: false },
    // simple-git would take a silent failure for success, and decode file names that are not UTF-8.
    errors: (error, { exitCode, stdOut, stdErr }) => {
      result.exitCode = exitCode;
      result.stdout = Buffer.concat(stdOut);
      result.stderr = Buffer.concat(stdErr).toString();
      return stdErr.length > 0 ? undefined : error;
    },
  });
  await git.env(env).raw(args);
  if (!answers.includes(result.exitCode)) throw new GitError(args, result.exitCode, result.stderr);
  return result;
}

/**
 * Git's output, which ends only if git succeeds; destroying it stops git. For what simple-git
 * cannot do: it holds all output in memory, and prints the environment when DEBUG is set.
 */
export function streamGit(
  args: string[],
  variables: GitVariables,
  { input = '', config }: { input?: string | Readable; config?: GitConfig },
): Readable {
  const child = spawn('git', args, { cwd: '/', env: gitEnvironment(variables, config) });
  const output = new PassThrough();
  let stderr = '';
  let inputError: Error | undefined;

  // A reader that comes late still finds the error on the stream.
  output.on('error', () => {});
  output.on('close', () => {
    child.kill();
    child.stdout.destroy();
  });
  child.stdout.pipe(output, { end: false });
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-STDERR_LIMIT);
  });
  child.on('error', (error) => output.destroy(error));
  child.on('close', (exitCode) => {
    if (exitCode === 0 && !inputError) output.end();
    else output.destroy(inputError ?? new GitError(args, exitCode, stderr));
  });

  // Git that stops reading says why in its own words, which beat EPIPE.
  child.stdin.on('error', () => {});
  if (typeof input === 'string') {
    child.stdin.end(input);
  } else {
    const feed = pipeline(input, new PassThrough(), (error) => {
      if (!error) return;
      inputError = error;
      child.stdin.destroy();
    });
    feed.pipe(child.stdin);
    output.on('close', () => feed.destroy());
  }
  return output;
}
