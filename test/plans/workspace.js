import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';

const CASES = join(import.meta.dirname, 'cases');

/** A copy of a case, in which an engine runs with providers from `mirrors` only. */
export class Workspace {
  constructor({ name, program, dir, mirrors, env = {} }) {
    this.source = join(CASES, name);
    this.program = program;
    this.dir = join(dir, 'root');
    const settings = join(dir, 'cli.tfrc');
    const sources = mirrors.map((path) => `filesystem_mirror { path = ${JSON.stringify(path)} }`);
    mkdirSync(this.dir, { recursive: true });
    writeFileSync(settings, `provider_installation {\n${sources.join('\n')}\n}\n`);
    this.env = {
      PATH: process.env.PATH,
      HOME: dir,
      TF_CLI_CONFIG_FILE: settings,
      CHECKPOINT_DISABLE: '1',
      AWS_EC2_METADATA_DISABLED: 'true',
      ...env,
    };
  }

  /** `side` is `before` or `after`. The other side's files are left out, in modules too. */
  async checkOut(side) {
    const other = side === 'before' ? 'after.tf' : 'before.tf';
    for (const file of readdirSync(this.dir, { recursive: true })) {
      if (basename(file) === other) rmSync(join(this.dir, file));
    }
    cpSync(this.source, this.dir, { recursive: true, filter: (file) => basename(file) !== other });
    await this.run('init');
  }

  async run(...args) {
    const options = { cwd: this.dir, env: this.env, maxBuffer: Infinity };
    return (await promisify(execFile)(this.program, args, options)).stdout;
  }

  apply(...args) {
    return this.run('apply', '-auto-approve', '-no-color', '-parallelism=30', ...args);
  }

  /** The text of `show -json`. */
  async plan(...args) {
    await this.run('plan', '-no-color', '-out=plan', ...args);
    return this.run('show', '-json', 'plan');
  }
}
