import { posix } from 'node:path';
import { joinText, UNKNOWN, type Value } from './values.js';

/** Where the repository stands while paths are evaluated. No path that a file spells out leads here. */
export const REPO = '/\u0000repo';

/** What Terragrunt's functions need to know. Every path is absolute. */
export interface Surroundings {
  unitDir: string;
  /** The unit's, but for a file that `read_terragrunt_config` reads, where it is that file's. */
  dir: string;
  /** The directory of an include: the one so named, else the one at hand. */
  includeDir(name: string | undefined): string | undefined;
  /** Asking makes the path an input, since adding or removing it changes the answer. */
  exists(path: string): boolean;
  config(path: string): Value | undefined;
}

const relative = (from: string, to: string) => posix.relative(from, to) || '.';

export function callFunction(name: string, args: Value[], at: Surroundings): Value {
  const [first, second] = args;
  const text = typeof first === 'string' ? first : undefined;
  const withInclude = (use: (dir: string) => string) => {
    const dir = args.length > 0 && text === undefined ? undefined : at.includeDir(text);
    return dir === undefined ? UNKNOWN : use(dir);
  };
  switch (name) {
    case 'get_repo_root':
      return REPO;
    case 'get_terragrunt_dir':
      return at.dir;
    case 'get_original_terragrunt_dir':
      return at.unitDir;
    case 'get_path_from_repo_root':
      return relative(REPO, at.dir);
    case 'get_path_to_repo_root':
      return relative(at.dir, REPO);
    case 'get_parent_terragrunt_dir':
      return withInclude((dir) => dir);
    case 'path_relative_to_include':
      return withInclude((dir) => relative(dir, at.dir));
    case 'path_relative_from_include':
      return withInclude((dir) => relative(at.dir, dir));
    case 'find_in_parent_folders':
      if (args.length > 0 && text === undefined) return UNKNOWN;
      // Terragrunt fails if there is none, and the paths that were tried are inputs already.
      return findAbove(text ?? 'terragrunt.hcl', at) ?? second ?? posix.join(REPO, text ?? '');
    case 'read_terragrunt_config':
      return (
        (text === undefined ? UNKNOWN : at.config(posix.resolve(at.dir, text))) ?? second ?? UNKNOWN
      );
    case 'format':
      return text === undefined ? UNKNOWN : format(text, args.slice(1));
    case 'concat':
      return args.flat();
    case 'merge':
      return (key) => mergedMember(args, key);
    default:
      return text === undefined ? UNKNOWN : ofText(name, text, at);
  }
}

function ofText(name: string, text: string, at: Surroundings): Value {
  if (name === 'dirname') return posix.dirname(text);
  if (name === 'basename') return text === REPO ? UNKNOWN : posix.basename(text);
  return name === 'abspath' ? posix.resolve(at.dir, text) : UNKNOWN;
}

function findAbove(name: string, at: Surroundings): string | undefined {
  for (let dir = posix.dirname(at.dir); dir.startsWith(REPO); dir = posix.dirname(dir)) {
    if (at.exists(posix.join(dir, name))) return posix.join(dir, name);
  }
  return undefined;
}

function format(pattern: string, values: Value[]): Value {
  const pieces = pattern.split(/%[sv]/);
  if (pieces.some((piece) => piece.includes('%'))) return UNKNOWN;
  return joinText(
    pieces.flatMap((piece, n) => (n === 0 ? [piece] : [values[n - 1] ?? UNKNOWN, piece])),
  );
}

function mergedMember(maps: Value[], key: string): Value | undefined {
  for (const map of maps.toReversed()) {
    const member = typeof map === 'function' ? map(key) : UNKNOWN;
    if (member !== undefined) return member;
  }
  return undefined;
}
