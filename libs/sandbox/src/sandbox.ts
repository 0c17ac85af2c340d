import type { RunLimits } from '#core/run-limits';
import type { Egress } from './egress/egress.js';

/** The directories of one run, either on the host or as the run sees them. */
export interface RunPaths {
  /** The checkout. */
  repo: string;
  /** `TF_DATA_DIR`. */
  data: string;
  home: string;
  tmp: string;
  /** What the worker gives to the run to read: the CLI config, and the engine's names. */
  tools: string;
}

export interface SandboxRequest {
  host: RunPaths;
  engineBinary: string;
  /** Host paths to keep from this run, beside those that are kept from every run. */
  hiddenPaths: string[];
  confinement: Confinement;
}

/** One for a whole run, shared by all its requests. */
export interface Confinement {
  /** Null leaves the run in the host's network. */
  egress: Egress | null;
  watchdog: CommandGuard | null;
}

/** Where a command works. */
export interface Place {
  host: RunPaths;
  /** Put before a program, lets it read directories that a run has closed to their owner. */
  readAll: string[];
}

export interface CommandGuard {
  readonly limits: RunLimits;
  /** Calls `run` once, and stops the command if it goes past a limit. */
  guard(
    command: SandboxCommand,
    place: Place,
    run: (command: SandboxCommand) => Promise<CommandResult>,
  ): Promise<CommandResult>;
}

/** For Planlock's own probes, never for a repository's code. */
export const UNCONFINED: Confinement = { egress: null, watchdog: null };

export interface StartedCommand {
  /** Of the first process, which leads a session. */
  pid: number;
  kill(): void;
}

/** Where a run finds things. Equal for a plan and its apply. */
export interface RunView extends RunPaths {
  engineBinary: string;
  providerMirror: string | null;
  /** Null leaves the system's default. */
  tmpdirVariable: string | null;
}

export interface SandboxCommand {
  argv: [string, ...string[]];
  cwd: string;
  env: Record<string, string>;
  /** The checkout and `TF_DATA_DIR` cannot be written. */
  readOnly?: boolean;
  /** Keeps up to this many bytes of standard output apart from `output`, and whole. */
  captureBytes?: number;
  /** Gets the bytes of `output` as they come, not redacted. */
  onOutput?: (chunk: Buffer) => void;
  /** Is told of standard output beyond `captureBytes`. */
  onDropped?: (bytes: number) => void;
  onStart?: (started: StartedCommand) => void;
  stop: AbortSignal;
  /** How long a command may take to end after `stop`, before it is killed. */
  graceMs: number;
}

export interface CommandResult {
  /** Null if a signal ended the command. */
  exitCode: number | null;
  /** Not redacted. The middle of a very long output is left out. */
  output: string;
  /** Null unless it was asked for and fitted. */
  captured: string | null;
}

/** Runs commands for runs. When `run` resolves, every process of the command is gone. */
export interface Sandbox {
  /** False if runs see the host's files, and so what they write there lasts. */
  readonly confines: boolean;
  view(request: SandboxRequest): RunView;
  run(request: SandboxRequest, command: SandboxCommand): Promise<CommandResult>;
}
