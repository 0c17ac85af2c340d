import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { eventually } from '../e2e/eventually.js';
import { tools } from '../tools.js';

export const BIN = fileURLToPath(new URL('../../../bin/planlock.js', import.meta.url));

/** No test may reach a real release site or registry. Flags override these. */
export const NO_DOWNLOADS = {
  PLANLOCK_TF_DOWNLOAD: 'false',
  PLANLOCK_USE_TF_PLUGIN_CACHE: 'false',
};

/** Null leaves a flag out. */
export type Flags = Record<string, string | null>;

export function argsOf(flags: Flags): string[] {
  return Object.entries(flags).flatMap(([name, value]) =>
    value === null ? [] : `--${name}=${value}`,
  );
}

/** One `planlock server` or `planlock worker`, with a disk of its own that outlives restarts. */
export class NodeProcess {
  /** Everything that it has printed, over all its starts. */
  log = '';
  /** Of a server, or of a worker's health checks. */
  port = 0;
  private child: ChildProcess | null = null;

  constructor(
    private readonly command: 'server' | 'worker',
    readonly dir: string,
    /** Changes count from the next start. */
    readonly launch: { flags: Flags; env: Record<string, string> },
  ) {
    mkdirSync(this.tempDir, { recursive: true });
  }

  get dataDir(): string {
    return join(this.dir, 'data');
  }

  get tempDir(): string {
    return join(this.dir, 'tmp');
  }

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  get isRunning(): boolean {
    return this.child?.exitCode === null && this.child.signalCode === null;
  }

  async start(): Promise<this> {
    const args = argsOf({ host: '127.0.0.1', 'data-dir': this.dataDir, ...this.launch.flags });
    const env = {
      PATH: tools.path,
      HOME: this.dir,
      TMPDIR: this.tempDir,
      ...NO_DOWNLOADS,
      ...this.launch.env,
    };
    const child = spawn(process.execPath, [BIN, this.command, ...args], { env });
    this.child = child;
    const from = this.log.length;
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (chunk) => (this.log += chunk));
    const port = await eventually(
      () => {
        if (child.exitCode !== null)
          throw new Error(`The ${this.command} exited:\n${this.log.slice(from)}`);
        return /"port":(\d+),"msg":"Ready/.exec(this.log.slice(from))?.[1];
      },
      () => `The ${this.command} printed:\n${this.log}`,
    );
    this.port = Number(port);
    return this;
  }

  /** For SIGSTOP and SIGCONT. */
  signal(signal: NodeJS.Signals): void {
    this.child?.kill(signal);
  }

  /** Resolves with the exit code once it has ended. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    const { child } = this;
    if (child && this.isRunning) {
      const closed = once(child, 'close');
      child.kill(signal);
      await closed;
    }
    return child?.exitCode ?? null;
  }

  /** Kills it and removes its disk. */
  async destroy(): Promise<void> {
    await this.stop('SIGKILL');
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}
