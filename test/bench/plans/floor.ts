import { execFile } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { writeFiles } from '../../support/forge/files.js';
import { scratchDir } from '../../support/scratch-dir.js';
import { tools } from '../../support/tools.js';
import type { Contender } from './contender.js';
import { changeOf, dirOf, engineEnvironment } from './workload.js';

const run = promisify(execFile);

/** Bare `init` and `plan -out` on files that are already on disk, two at a time. */
export function startFloor(): Contender {
  const home = scratchDir();
  const env = engineEnvironment(home);
  const twoAtATime = pLimit(2);
  const plan = async (cwd: string) => {
    await run(tools.terraform, ['init', '-input=false'], { cwd, env });
    await run(tools.terraform, ['plan', '-input=false', '-out=plan'], { cwd, env });
  };
  return {
    async time(pulls) {
      const dir = mkdtempSync(join(home, 'round-'));
      await writeFiles(dir, changeOf(pulls.flat()));
      const started = performance.now();
      return Promise.all(
        pulls.map(async (projects) => {
          await Promise.all(projects.map((index) => twoAtATime(plan, join(dir, dirOf(index)))));
          return performance.now() - started;
        }),
      );
    },
  };
}
