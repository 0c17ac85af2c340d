import { nulFields } from './nul-fields.js';
import type { Repository } from './repository.js';

/** `before` and `after` are `mode:blobId`, or null where the file does not exist. */
export interface FileChange {
  path: string;
  before: string | null;
  after: string | null;
}

const NO_FILE = '000000';

export async function diffCommits(
  repository: Repository,
  fromSha: string,
  toSha: string,
): Promise<FileChange[]> {
  const options = ['-r', '-z', '--raw', '--no-renames', '--no-abbrev', '--ignore-submodules=none'];
  const { stdout } = await repository.run(['diff-tree', ...options, fromSha, toSha, '--']);
  const fields = nulFields(stdout);
  const changes: FileChange[] = [];
  for (let index = 0; index < fields.length; index += 2) {
    const [summary = '', path = ''] = fields.slice(index, index + 2);
    const [oldMode, newMode, oldId, newId] = summary.slice(1).split(' ');
    changes.push({
      path,
      before: oldMode === NO_FILE ? null : `${oldMode}:${oldId}`,
      after: newMode === NO_FILE ? null : `${newMode}:${newId}`,
    });
  }
  return changes;
}
