import type { ChildProcess } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { bubblewrapArgs, INSIDE, RUN_USER_ID } from './bubblewrap-args.js';
import { openNetwork, type OwnNetwork } from './egress/own-network.js';
import { withRlimits } from './limits/rlimits.js';
import { findSystemFiles, resolveHidden, type Mount } from './mounts.js';
import { readProcess, sendSignal } from './process-table.js';
import type { CommandResult, RunView, Sandbox, SandboxCommand, SandboxRequest } from './sandbox.js';
import { supervise } from './supervise.js';

/** The root of a user namespace may read all files of the user who made it, whatever their mode. */
const READ_OWN_FILES = [
  ['--unshare-user', '--uid', '0', '--cap-add', 'CAP_DAC_READ_SEARCH'],
  ['--die-with-parent', '--ro-bind', '/', '/', '--'],
].flat();

export interface BubblewrapOptions {
  binary: string;
  mounts: Mount[];
  providerMirror: string | null;
  hiddenPaths: string[];
}

export class Bubblewrap implements Sandbox {
  readonly confines = true;

  constructor(private readonly options: BubblewrapOptions) {}

  view(request: SandboxRequest): RunView {
    const { repo, data, home, tmp, tools } = INSIDE;
    return {
      repo,
      data,
      home,
      tmp,
      tools,
      engineBinary: join(INSIDE.engineDir, basename(request.engineBinary)),
      providerMirror: this.options.providerMirror === null ? null : INSIDE.providerMirror,
      tmpdirVariable: tmp,
    };
  }

  run(request: SandboxRequest, command: SandboxCommand): Promise<CommandResult> {
    const { watchdog } = request.confinement;
    if (watchdog === null) return this.connect(request, command);
    const argv = withRlimits(command.argv, watchdog.limits, true);
    const place = { host: request.host, readAll: [this.options.binary, ...READ_OWN_FILES] };
    return watchdog.guard({ ...command, argv }, place, (guarded) => this.connect(request, guarded));
  }

  private async connect(request: SandboxRequest, command: SandboxCommand): Promise<CommandResult> {
    const { egress } = request.confinement;
    if (egress === null) return this.start(request, command, null);
    const network = await openNetwork(egress, this.options.binary, request.host.tools);
    try {
      return await this.start(request, { ...command, env: network.env(command.env) }, network);
    } finally {
      network.close();
    }
  }

  private async start(
    request: SandboxRequest,
    command: SandboxCommand,
    network: OwnNetwork | null,
  ): Promise<CommandResult> {
    const { host } = request;
    const [system, hidden] = await Promise.all([
      findSystemFiles(),
      resolveHidden([...this.options.hiddenPaths, ...request.hiddenPaths]),
      writeAccountFiles(host.tools),
    ]);
    const readOnlyMounts = [...this.mountsFor(request), ...(network ? [network.hostsFile] : [])];
    const args = bubblewrapArgs({ host, system, readOnlyMounts, hidden }, command);
    // The run's variables arrive through a descriptor. In bubblewrap's own environment, LD_PRELOAD
    // would load code outside the sandbox; on its command line, every user could read them.
    const argv: SandboxCommand['argv'] = [
      this.options.binary,
      '--args',
      '3',
      '--info-fd',
      '4',
      '--',
      ...command.argv,
    ];
    return supervise(
      {
        argv: network ? [...network.launcher, ...argv] : argv,
        cwd: '/',
        env: {},
        privateDir: host.tools,
        engineProgram: basename(request.engineBinary),
        wrapper: {
          isNested: network !== null,
          attach(child) {
            network?.adoptListeners(child);
            return attach(child, args);
          },
        },
      },
      command,
    );
  }

  private mountsFor(request: SandboxRequest): Mount[] {
    const { mounts, providerMirror } = this.options;
    return [
      ...mounts,
      { source: request.engineBinary, target: this.view(request).engineBinary },
      ...(providerMirror ? [{ source: providerMirror, target: INSIDE.providerMirror }] : []),
    ];
  }
}

/** ssh and git refuse to work for a user who has no name. */
async function writeAccountFiles(dir: string): Promise<void> {
  const id = RUN_USER_ID;
  await writeFile(join(dir, 'passwd'), `planlock:x:${id}:${id}::${INSIDE.home}:/bin/sh\n`);
  await writeFile(join(dir, 'group'), `planlock:x:${id}:\n`);
}

function attach(child: ChildProcess, args: string[]): () => Promise<void> {
  const [, , , argsPipe, infoPipe] = child.stdio;
  if (!(argsPipe instanceof Duplex && infoPipe instanceof Duplex)) {
    throw new TypeError('bubblewrap was started without its pipes');
  }
  // If bubblewrap ends before it has read them, its exit code and output say why.
  argsPipe.on('error', () => {});
  argsPipe.end(args.map((arg) => `${arg}\0`).join('')).resume();
  const info = text(infoPipe).catch(() => '');
  return async () => {
    const initPid = /"child-pid":\s*(\d+)/.exec(await info)?.[1];
    if (initPid !== undefined) await endNamespace(Number(initPid));
  };
}

/** bubblewrap exits with its command. The sandbox's first process is the last to go. */
async function endNamespace(initPid: number): Promise<void> {
  if (await readProcess(initPid)) sendSignal(initPid, 'SIGKILL');
  for (let ms = 1; await readProcess(initPid); ms = Math.min(ms + 1, 5)) await setTimeout(ms);
}
