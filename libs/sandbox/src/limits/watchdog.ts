import { setTimeout } from 'node:timers/promises';
import { describeExcess, LimitError, type LimitName, type RunLimits } from '#core/run-limits';
import type { Phase } from '#core/workflow';
import type {
  CommandGuard,
  CommandResult,
  Place,
  SandboxCommand,
  StartedCommand,
} from '../sandbox.js';
import { DiskGauge } from './disk-gauge.js';
import { OutputCutter } from './output-cutter.js';
import { memoryOf, processesUnder } from './process-usage.js';

const LOOK_EVERY_MS = 500;

/** A command that is interrupted, and still this far over a limit after its patience, is killed. */
const KILL_AT_TIMES_LIMIT = 2;
/** Killing an apply makes its outcome unknown, so its engine gets time to save the state. */
const PATIENCE_MS: Record<Phase, number> = { plan: 1000, apply: 15_000 };

type Judge = (name: LimitName, used: number) => void;

/** Holds one run to its limits, over all its commands. */
export class Watchdog implements CommandGuard {
  private readonly breach = new AbortController();
  private readonly disk: DiskGauge;
  private printed = 0;

  /** Aborts with a `LimitError` at the first breach. */
  readonly breached = this.breach.signal;

  constructor(
    readonly limits: RunLimits,
    private readonly phase: Phase,
  ) {
    this.disk = new DiskGauge(limits);
  }

  async guard(
    command: SandboxCommand,
    place: Place,
    run: (command: SandboxCommand) => Promise<CommandResult>,
  ): Promise<CommandResult> {
    const stop = new AbortController();
    const ended = new AbortController();
    const passOnStop = () => stop.abort();
    if (command.stop.aborted) passOnStop();
    command.stop.addEventListener('abort', passOnStop, { signal: ended.signal });

    let started: StartedCommand | undefined;
    const judge = this.judgeFor(stop, () => ended.signal.aborted || started?.kill());
    const cutter = new OutputCutter((chunk) => command.onOutput?.(chunk));
    const count = (bytes: number) => {
      this.printed += bytes;
      if (this.phase === 'plan') judge('output', this.printed);
    };
    await this.disk.noteFreeSpace(place);
    const pids = () => (started ? processesUnder(started.pid) : []);
    const looks = Promise.all([
      repeatUntil(ended.signal, () => this.lookAtProcesses(pids(), judge)),
      repeatUntil(ended.signal, () => this.lookAtDisk(place, pids(), judge, 'running')),
    ]);
    const result = await run({
      ...command,
      stop: stop.signal,
      onStart: (process) => (started = process),
      onDropped: count,
      onOutput: (chunk) => {
        cutter.write(chunk, this.printed > this.limits.output);
        count(chunk.length);
      },
    }).finally(() => ended.abort());
    await looks;
    cutter.end(() => `Output is left out: the run ${describeExcess('output', this.limits)}.`);
    // The kernel's limit on a file shows only as a command that fails.
    const failed = result.exitCode !== 0 && result.exitCode !== 2;
    await this.lookAtDisk(place, [], judge, failed ? 'failed' : 'ended');
    return result;
  }

  /**
   * What is on disk or printed stays so. The queries that follow a breach, to learn the secrets to
   * redact, therefore answer only for what they add.
   */
  private judgeFor(stop: AbortController, kill: () => void): Judge {
    const excused: Partial<RunLimits> = this.breached.aborted
      ? { disk: this.disk.bytes, output: this.printed, fileSize: Infinity }
      : {};
    let interruptedAt: number | null = null;
    return (name, total) => {
      const used = total - (excused[name] ?? 0);
      if (used <= this.limits[name]) return;
      if (interruptedAt === null) {
        interruptedAt = performance.now();
        this.breach.abort(new LimitError(name, this.limits));
        stop.abort();
      }
      const hadItsTime = performance.now() - interruptedAt >= PATIENCE_MS[this.phase];
      if (hadItsTime && used > this.limits[name] * KILL_AT_TIMES_LIMIT) kill();
    };
  }

  private async lookAtProcesses(pids: number[], judge: Judge): Promise<void> {
    judge('processes', pids.length);
    judge('memory', await memoryOf(pids, this.limits.memory));
  }

  private async lookAtDisk(
    place: Place,
    pids: number[],
    judge: Judge,
    when: 'running' | 'ended' | 'failed',
  ): Promise<void> {
    try {
      if (when !== 'failed' && !(await this.disk.isWorthWalking(place, when))) return;
      await this.disk.walk(place, pids);
    } catch {
      // A fault in measuring must not cost the result of a command that has run.
      return;
    }
    if (this.disk.hasOversizedFile) judge('fileSize', this.limits.fileSize + 1);
    judge('disk', this.disk.bytes);
  }
}

async function repeatUntil(ended: AbortSignal, look: () => Promise<void>): Promise<void> {
  while (await setTimeout(LOOK_EVERY_MS, true, { signal: ended }).catch(() => false)) {
    // The next look may have the descriptor or the memory that this one lacked.
    await Promise.resolve()
      .then(look)
      .catch(() => {});
  }
}
