import { chmod, mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '#core/errors';
import { isOpenToOthers } from './tools/host.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const PATIENCE_MS = 5 * 60_000;
const POLL_MS = 200;

/** A temporary directory and the processes that use it, which all end together. */
export class Session {
  /** The signal that asked it to end. */
  signal: NodeJS.Signals | null = null;
  private readonly processes: Supervised[] = [];

  private constructor(readonly dir: string) {
    // They stay to the end: under npm, one Ctrl-C arrives twice.
    for (const signal of SIGNALS) process.on(signal, () => (this.signal ??= signal));
  }

  static async open(): Promise<Session> {
    const isRoot = process.getuid?.() === 0;
    // Under root, Gitea runs as nobody, who must be able to reach its own directory.
    const parent = isRoot && !isOpenToOthers(tmpdir()) ? '/tmp' : tmpdir();
    const dir = await realpath(await mkdtemp(join(parent, 'planlock-demo-')));
    if (isRoot) await chmod(dir, 0o711);
    return new Session(dir);
  }

  adopt(child: Supervised): void {
    this.processes.push(child);
    this.assertAlive();
  }

  /** Polls until `probe` finds something. */
  async waitFor<T>(what: string, probe: () => Promise<T | undefined>): Promise<T> {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      this.assertAlive();
      const found = await probe();
      if (found !== undefined) return found;
      if (Date.now() > deadline) throw new UserError(`Gave up waiting for ${what}.`);
      await sleep(POLL_MS);
    }
  }

  async waitForSignal(): Promise<void> {
    while (this.signal === null) {
      this.assertAlive();
      await sleep(POLL_MS);
    }
  }

  async close(): Promise<void> {
    for (const child of this.processes.toReversed()) await child.stop();
    await rm(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }

  private assertAlive(): void {
    if (this.signal) throw new UserError(`Stopped by ${this.signal}.`);
    const ended = this.processes.find((child) => !child.isRunning());
    if (ended) throw new UserError(`${ended.name} has exited.`);
  }
}

export interface Supervised {
  name: string;
  isRunning(): boolean;
  stop(): Promise<void>;
}
