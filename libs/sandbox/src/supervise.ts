import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { BoundedOutput } from './bounded-output.js';
import { findInterruptTargets } from './interrupt-targets.js';
import { openOutputPipe } from './output-pipe.js';
import { listProcesses, sendSignal } from './process-table.js';
import type { CommandResult, SandboxCommand } from './sandbox.js';

const OUTPUT_BYTES_AT_EACH_END = 4 * 1024 * 1024;
const INTERRUPT_POLL_MS = 250;
const DRAIN_MS = 1000;

export interface Launch {
  argv: [string, ...string[]];
  cwd: string;
  env: Record<string, string>;
  /** A host directory that the command cannot write. */
  privateDir: string;
  engineProgram: string;
  /** For a program that starts the command and must not itself be interrupted. */
  wrapper?: {
    /** It starts a second wrapper in turn, and has a channel for messages on descriptor 5. */
    isNested: boolean;
    /** Gets the process with descriptors 3 and 4 open. Returns a wait for all that it started. */
    attach(child: ChildProcess): () => Promise<void>;
  };
}

export async function supervise(launch: Launch, command: SandboxCommand): Promise<CommandResult> {
  const { child, reader } = await start(launch, command.captureBytes !== undefined);
  const output = new BoundedOutput(OUTPUT_BYTES_AT_EACH_END);
  const captured = new BoundedOutput((command.captureBytes ?? 2) / 2);
  reader.on('data', (chunk: Buffer) => output.write(chunk));
  if (command.onOutput) reader.on('data', command.onOutput);
  child.stdout?.on('data', (chunk: Buffer) => {
    captured.write(chunk);
    if (!captured.isWhole) command.onDropped?.(chunk.length);
  });
  const streams = child.stdout ? [reader, child.stdout] : [reader];
  const drained = Promise.allSettled(streams.map((stream) => finished(stream)));

  const exited = new AbortController();
  const interrupt = () => void interruptUntil(exited.signal, child, launch, command.graceMs);
  try {
    const exit = once(child, 'exit');
    const waitForTheRest = child.pid === undefined ? undefined : launch.wrapper?.attach(child);
    if (child.pid !== undefined)
      command.onStart?.({ pid: child.pid, kill: () => killGroup(child) });
    if (command.stop.aborted) interrupt();
    command.stop.addEventListener('abort', interrupt);
    await exit;
    killGroup(child);
    exited.abort();
    await waitForTheRest?.();
    await drainedOrAbandoned(drained);
  } finally {
    exited.abort();
    command.stop.removeEventListener('abort', interrupt);
    for (const stream of streams) stream.destroy();
  }
  return {
    exitCode: endedBySignal(child.exitCode) ? null : child.exitCode,
    output: output.text(),
    captured: child.stdout && captured.isWhole ? captured.text() : null,
  };
}

async function start(
  launch: Launch,
  capture: boolean,
): Promise<{ child: ChildProcess; reader: Readable }> {
  const { reader, writeFd } = await openOutputPipe(launch.privateDir);
  const [program, ...args] = launch.argv;
  const wrapperFds = launch.wrapper ? (['pipe', 'pipe'] as const) : [];
  const channel = launch.wrapper?.isNested ? (['ipc'] as const) : [];
  try {
    const child = spawn(program, args, {
      cwd: launch.cwd,
      env: launch.env,
      stdio: ['ignore', capture ? 'pipe' : writeFd, writeFd, ...wrapperFds, ...channel],
      // In a session of its own, so that a Ctrl-C at our terminal does not reach it.
      detached: true,
    });
    return { child, reader };
  } catch (error) {
    reader.destroy();
    throw error;
  } finally {
    closeSync(writeFd);
  }
}

/** Looks again and again, because a script may start its next command after the first has gone. */
async function interruptUntil(
  exited: AbortSignal,
  child: ChildProcess,
  launch: Launch,
  graceMs: number,
): Promise<void> {
  if (child.pid === undefined) return;
  const deadline = performance.now() + graceMs;
  const spared = new Set(launch.wrapper ? [child.pid] : []);
  let hasSeenEngine = false;
  while (!exited.aborted && performance.now() < deadline) {
    const table = await listProcesses().catch(() => []);
    for (const { pid, parent } of launch.wrapper?.isNested ? table : []) {
      if (parent === child.pid) spared.add(pid);
    }
    const { pids, areEngines } = findInterruptTargets(table, child.pid, launch.engineProgram);
    hasSeenEngine ||= areEngines;
    // The script around an interrupted engine is left to tidy up.
    for (const pid of areEngines || !hasSeenEngine ? pids : []) {
      if (!spared.has(pid) && !exited.aborted) sendSignal(pid, 'SIGINT');
      spared.add(pid);
    }
    await setTimeout(INTERRUPT_POLL_MS);
  }
  if (!exited.aborted) killGroup(child);
}

function killGroup(child: ChildProcess): void {
  if (child.pid !== undefined) sendSignal(-child.pid, 'SIGKILL');
}

/** Without a sandbox, a daemon that left the process group can hold the pipe open for ever. */
async function drainedOrAbandoned(drained: Promise<unknown>): Promise<void> {
  await Promise.race([drained, setTimeout(DRAIN_MS, null, { ref: false })]);
  await setImmediate();
}

/** Shells and bubblewrap report a child's death by signal as 128 plus the signal's number. */
function endedBySignal(exitCode: number | null): boolean {
  return exitCode === null || (exitCode > 128 && exitCode <= 128 + 64);
}
