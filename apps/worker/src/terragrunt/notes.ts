import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { readPlainFile } from '../workspace/plain-files.js';
import { listTree } from '../workspace/walk-tree.js';
import { OUTPUTS_FILE } from './scripts.js';

/** What the scripts have noted of Terragrunt's calls to the engine. A run can write all of it. */
export class Notes {
  constructor(private readonly dir: string) {}

  /** Where the engine last ran for the unit, as the run sees it. */
  workingDir(): Promise<string | null> {
    return this.read('dir');
  }

  /** With the unit's inputs, and whatever else Terragrunt set for the engine. */
  async env(): Promise<Record<string, string>> {
    const entries = ((await this.read('env')) ?? '').split('\0');
    return Object.fromEntries(
      entries.flatMap((entry) => {
        const at = entry.indexOf('=');
        return at > 0 ? [[entry.slice(0, at), entry.slice(at + 1)]] : [];
      }),
    );
  }

  async planArgs(): Promise<string[]> {
    return (await this.read('plan'))?.split('\0') ?? [];
  }

  /** What `output -json` printed for each dependency, by its directory in the repository. */
  async outputs(): Promise<Map<string, string>> {
    const outputs = new Map<string, string>();
    for (const { path, hostPath } of await listTree(join(this.dir, 'outputs'))) {
      const json = posix.basename(path) === OUTPUTS_FILE ? await readPlainFile(hostPath) : null;
      if (json) outputs.set(Buffer.from(posix.dirname(path), 'latin1').toString(), json.toString());
    }
    return outputs;
  }

  /** Only before the run's first step. */
  async restoreOutputs(outputs: [dir: string, json: string][]): Promise<void> {
    for (const [dir, json] of outputs) {
      const file = join(this.dir, 'outputs', posix.join('/', dir), OUTPUTS_FILE);
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, json);
    }
  }

  private async read(name: string): Promise<string | null> {
    return (await readPlainFile(join(this.dir, name)))?.toString() ?? null;
  }
}
