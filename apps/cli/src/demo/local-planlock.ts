import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, open, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { PLANLOCK_BIN } from './package-files.js';
import type { Supervised } from './session.js';
import { run } from './tools/host.js';

const STOP_GRACE_MS = 15_000;
const COMMAND_TIMEOUT_MS = 120_000;

/** `planlock server` in a process of its own, with everything that it writes under `dir`. */
export class LocalPlanlock implements Supervised {
  readonly name = 'The Planlock server';
  readonly dataDir: string;
  readonly logFile: string;
  private readonly env: NodeJS.ProcessEnv;
  private server: ChildProcess | null = null;

  constructor(
    readonly dir: string,
    searchPath: string,
  ) {
    this.dataDir = join(dir, 'data');
    this.logFile = join(dir, 'server.log');
    // Built from nothing, so that no flag, credential or proxy of a real installation gets in.
    this.env = { PATH: searchPath, HOME: dir, TMPDIR: dir };
  }

  async start(flags: Record<string, string>): Promise<void> {
    await mkdir(this.dir, { mode: 0o700 });
    // On a command line, every user could read the token.
    const config = join(this.dir, 'config.yaml');
    const address = { host: '127.0.0.1' };
    await writeFile(config, stringify({ ...flags, ...address, 'data-dir': this.dataDir }));
    const log = await open(this.logFile, 'w');
    const server = spawn(process.execPath, [PLANLOCK_BIN, 'server', '--config', config], {
      env: this.env,
      stdio: ['ignore', log.fd, log.fd],
    });
    process.once('exit', () => server.kill('SIGKILL'));
    await once(server, 'spawn').finally(() => log.close());
    this.server = server;
  }

  /** Undefined until it is ready. */
  async url(): Promise<string | undefined> {
    return /Send webhooks to (\S+)\/events/.exec(await this.readLog())?.[1];
  }

  readLog(): Promise<string> {
    return readFile(this.logFile, 'utf8').catch(() => '');
  }

  /** Runs another `planlock` command, and returns what it prints. */
  command(...args: string[]): Promise<string> {
    const options = { env: this.env, timeout: COMMAND_TIMEOUT_MS };
    return run(process.execPath, [PLANLOCK_BIN, ...args], options);
  }

  isRunning(): boolean {
    return this.server !== null && this.server.exitCode === null && this.server.signalCode === null;
  }

  /** Gently at first, so that it ends the engines that it has started. */
  async stop(): Promise<void> {
    const { server } = this;
    if (!server || !this.isRunning()) return;
    const exited = once(server, 'exit');
    const timer = setTimeout(() => server.kill('SIGKILL'), STOP_GRACE_MS);
    server.kill('SIGTERM');
    await exited;
    clearTimeout(timer);
  }
}
