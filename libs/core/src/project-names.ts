import { posix } from 'node:path';

// Directories, workspaces and names come from pulls and comments. Each check returns what is
// wrong, as words that follow the value in a sentence, or null.

/** Characters that break a line or disguise what a reviewer reads. */
export const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/u;

const MAX_DIR_LENGTH = 1024;
const MAX_NAME_LENGTH = 200;

/** As in Atlantis, a leading slash means the repository's root. */
export function normaliseDir(dir: string): string {
  return posix.join('.', dir, '.');
}

export function dirProblem(dir: string): string | null {
  if (dir === '') return 'is empty; write `.` for the root';
  if (dir.length > MAX_DIR_LENGTH) return `is longer than ${MAX_DIR_LENGTH} characters`;
  if (UNPRINTABLE.test(dir)) return 'must not contain control characters';
  if (/[*?]/.test(dir)) return 'must not contain `*` or `?`';
  const segments = dir.toLowerCase().split('/');
  if (segments.includes('..')) return "must not contain `..`; write it from the repository's root";
  if (segments.includes('.git')) return 'must not lie in `.git`';
  return null;
}

export function workspaceProblem(workspace: string): string | null {
  if (workspace === '') return 'is empty';
  if (workspace.length > MAX_NAME_LENGTH) return `is longer than ${MAX_NAME_LENGTH} characters`;
  if (UNPRINTABLE.test(workspace) || /[/\\$\s]|\.\./.test(workspace)) {
    return 'must not contain `/`, `\\`, `..`, `$`, spaces or control characters';
  }
  if (/^[-~]|^\.$/.test(workspace)) return 'must not be `.` or start with `-` or `~`';
  return null;
}

export function projectNameProblem(name: string): string | null {
  if (name === '') return 'is empty';
  if (name.length > MAX_NAME_LENGTH) return `is longer than ${MAX_NAME_LENGTH} characters`;
  if (!/^[\w.~/-]+$/.test(name)) return 'may contain only letters, digits and `-_.~/`';
  if (name.split('/').includes('..')) return 'must not contain `..`';
  return null;
}
