import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const START_TIMEOUT_MS = 120_000;

/**
 * Runs the program until the shell's input closes, so that it ends with the test process however
 * that dies. `$0` is the signal to end it with.
 */
const SUPERVISOR = `
exec 3<&0
"$@" & child=$!
{ read -r _ <&3; kill -s "$0" "$child"; } >/dev/null 2>&1 &
wait "$child"`;

const handedOut = new Set<number>();

/** Below the range that the system hands out, so that it stays free while its server restarts. */
export async function reservePort(): Promise<number> {
  for (;;) {
    const port = randomInt(12_000, 32_000);
    if (handedOut.has(port)) continue;
    const server = createServer().listen(port, '127.0.0.1');
    try {
      await once(server, 'listening');
    } catch {
      continue;
    }
    await once(server.close(), 'close');
    handedOut.add(port);
    return port;
  }
}

export function serviceDir(name: string): string {
  return realpathSync(mkdtempSync(join(tmpdir(), `planlock-${name}-`)));
}

interface DaemonSpec {
  file: string;
  args: string[];
  /** Its working directory, which goes when the daemon is stopped. */
  dir: string;
  options?: SpawnOptions;
  /** Ends it at once, with all its processes. */
  signal: 'KILL' | 'QUIT';
  /** Rejects until it serves. */
  probe: () => Promise<unknown>;
}

/** A server process that can be crashed and started again. */
export class Daemon {
  private running: { child: ChildProcess; closed: Promise<unknown> } | null = null;

  constructor(private readonly spec: DaemonSpec) {}

  async start(): Promise<void> {
    if (this.running) return;
    const { file, args, dir, options, signal, probe } = this.spec;
    const child = spawn('/bin/sh', ['-c', SUPERVISOR, signal, file, ...args], {
      cwd: dir,
      env: { LC_ALL: 'C', HOME: dir },
      ...options,
    });
    this.running = { child, closed: once(child, 'close') };
    let log = '';
    for (const output of [child.stdout, child.stderr]) {
      output?.on('data', (chunk) => (log = (log + chunk).slice(-4000)));
    }

    const deadline = Date.now() + START_TIMEOUT_MS;
    for (;;) {
      try {
        await probe();
        return;
      } catch (cause) {
        if (child.exitCode !== null || Date.now() > deadline) {
          await this.stop();
          throw new Error(`${basename(file)} did not start:\n${log}`, { cause });
        }
        await sleep(50);
      }
    }
  }

  async crash(): Promise<void> {
    const running = this.running;
    this.running = null;
    running?.child.stdin?.destroy();
    await running?.closed;
  }

  async stop(): Promise<void> {
    await this.crash();
    rmSync(this.spec.dir, { recursive: true, force: true });
  }
}
