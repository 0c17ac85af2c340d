import { basename } from 'node:path';
import { withRlimits } from './limits/rlimits.js';
import type { CommandResult, RunView, Sandbox, SandboxCommand, SandboxRequest } from './sandbox.js';
import { supervise } from './supervise.js';

/** Runs commands as plain processes, which can read and write whatever the worker can. */
export class NoSandbox implements Sandbox {
  readonly confines = false;

  constructor(private readonly providerMirror: string | null) {}

  view({ host, engineBinary }: SandboxRequest): RunView {
    // Providers listen on a socket in TMPDIR, and a workspace's path may be too long for one.
    return { ...host, engineBinary, providerMirror: this.providerMirror, tmpdirVariable: null };
  }

  run(request: SandboxRequest, command: SandboxCommand): Promise<CommandResult> {
    const { watchdog } = request.confinement;
    if (watchdog === null) return this.start(request, command);
    const argv = withRlimits(command.argv, watchdog.limits, false);
    return watchdog.guard({ ...command, argv }, { host: request.host, readAll: [] }, (guarded) =>
      this.start(request, guarded),
    );
  }

  private start(request: SandboxRequest, command: SandboxCommand): Promise<CommandResult> {
    if (request.confinement.egress) throw new Error('a network rule needs a sandbox');
    const { argv, cwd, env } = command;
    const engineProgram = basename(request.engineBinary);
    return supervise({ argv, cwd, env, privateDir: request.host.tools, engineProgram }, command);
  }
}
