import { posix } from 'node:path';
import { UserError } from '#core/errors';
import { Glob, hasWildcards } from './glob.js';

/** One line of `when_modified`, which follows the rules of `.dockerignore`. */
export interface FilePattern {
  excludes: boolean;
  /** The literal start, relative to the project's directory. It may begin with `..`. */
  base: string;
  /** For paths relative to `base`. Matching a directory matches all that is below it. */
  glob: Glob;
}

/** Throws a `UserError` whose message continues a sentence about the pattern. */
export function parseFilePattern(line: string): FilePattern {
  const excludes = line.trim().startsWith('!');
  const text = line.trim().slice(excludes ? 1 : 0);
  if (text === '') throw new UserError('is empty');
  const segments = posix.join('.', text).split('/');
  const firstWild = segments.findIndex(hasWildcards);
  const literal = segments.splice(0, firstWild === -1 ? segments.length : firstWild);
  return {
    excludes,
    base: posix.join('.', literal.join('/'), '.'),
    glob: new Glob([...segments, '**'].join('/'), { braces: false }),
  };
}
