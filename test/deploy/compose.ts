import { appendFileSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir } from '../support/scratch-dir.js';
import { program } from '../support/tools.js';
import { inRepo, run } from './run.js';

/** A fresh copy of the Compose files, for one test. */
export function composeProject() {
  const dir = scratchDir();
  for (const file of ['docker-compose.yml', 'scripts/compose-setup.sh']) {
    cpSync(inRepo(file), join(dir, file));
  }
  return {
    dir,
    setUp: () => run(join(dir, 'scripts/compose-setup.sh'), [], { env: { PATH: '/usr/bin:/bin' } }),
    addVariables(file: string, variables: Record<string, string>): void {
      const lines = Object.entries(variables).map(([name, value]) => `${name}=${value}\n`);
      appendFileSync(join(dir, '.compose', file), lines.join(''));
    },
    /** What `docker compose config` makes of them. It needs no daemon, and is given none. */
    async config() {
      const env = { HOME: dir, DOCKER_HOST: `unix://${dir}/none.sock` };
      const args = ['config', '--format=json'];
      return JSON.parse(await run(await program('docker-compose'), args, { cwd: dir, env }));
    },
  };
}
