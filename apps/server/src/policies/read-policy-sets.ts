import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { codeOf, UserError } from '#core/errors';
import type { Policies, PolicyCheckSpec, PolicySet, PolicySetFiles } from '#core/policy';

const MAX_ENTRIES = 2000;
const MAX_MIB = 8;

/** Read afresh for each plan, so that changed policies need no restart. */
export async function readPolicySets(policies: Policies): Promise<PolicyCheckSpec> {
  const { steps, custom, conftestVersion } = policies;
  return { steps, custom, conftestVersion, sets: await Promise.all(policies.sets.map(readSet)) };
}

async function readSet({ name, path }: PolicySet): Promise<PolicySetFiles> {
  try {
    return { name, files: path === null ? [] : await readFiles(path), problem: null };
  } catch (error) {
    const cause = error instanceof UserError ? error.message : codeOf(error);
    const problem = `The server cannot read this policy set (${cause}). Check its path in the repo config.`;
    return { name, files: [], problem };
  }
}

async function readFiles(root: string): Promise<PolicySetFiles['files']> {
  const files: PolicySetFiles['files'] = [];
  let [entries, bytes] = [0, 0];
  async function visit(hostPath: string, path: string): Promise<void> {
    if (++entries > MAX_ENTRIES) throw new UserError(`it has more than ${MAX_ENTRIES} files`);
    const stats = await stat(hostPath);
    if (stats.isDirectory()) {
      // Hidden entries are `.git`, and the second copy of each file that a ConfigMap volume has.
      const names = (await readdir(hostPath)).filter((name) => !name.startsWith('.'));
      for (const name of names.toSorted()) await visit(join(hostPath, name), join(path, name));
    } else if (stats.isFile()) {
      bytes += stats.size;
      if (bytes > MAX_MIB * 1024 ** 2) throw new UserError(`it is larger than ${MAX_MIB} MiB`);
      files.push({ path: path || basename(root), base64: await readFile(hostPath, 'base64') });
    }
  }
  // Kubernetes swaps this link to update a volume, so what it leads to is one whole version.
  await visit(await realpath(join(root, '..data')).catch(() => root), '');
  return files;
}
