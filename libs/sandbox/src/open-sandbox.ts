import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, UserError } from '#core/errors';
import { Bubblewrap } from './bubblewrap.js';
import type { Mount } from './mounts.js';
import { NoSandbox } from './no-sandbox.js';
import { findProgram, isWithin } from './paths.js';
import { UNCONFINED, type RunPaths, type Sandbox } from './sandbox.js';

export interface SandboxOptions {
  kind: 'bubblewrap' | 'none';
  mounts: string[];
  providerMirror: string | null;
  hiddenPaths: string[];
  /** Where to look for `bwrap`. */
  searchPath: string;
  /** An existing directory for the self-test's files. */
  scratchDir: string;
}

export class SandboxUnavailableError extends UserError {
  constructor(
    readonly finding: string,
    remedy: string,
  ) {
    super(
      `${finding}. ${remedy} To run without a sandbox, where a plan can read every secret of this process, start with --sandbox=none.`,
    );
  }
}

/** Returns a sandbox that has been seen to work, or says what to do. */
export async function openSandbox(options: SandboxOptions): Promise<Sandbox> {
  const mounts = await Promise.all(options.mounts.map(resolveMount));
  const providerMirror =
    options.providerMirror && (await mustExist('--provider-mirror', options.providerMirror));
  if (options.kind === 'none') return new NoSandbox(providerMirror);

  const binary = await findProgram('bwrap', options.searchPath);
  if (binary === null) {
    throw new SandboxUnavailableError(
      'bubblewrap (bwrap) is not on PATH',
      'It needs Linux: install version 0.8 or newer, for example with "apt-get install bubblewrap".',
    );
  }
  const { hiddenPaths } = options;
  const sandbox = new Bubblewrap({ binary, mounts, providerMirror, hiddenPaths });
  const fault = await selfTest(sandbox, options.scratchDir).catch(messageOf);
  if (fault === null) return sandbox;
  throw new SandboxUnavailableError(
    `bubblewrap cannot make a sandbox here (${fault})`,
    'It must be version 0.8 or newer, and needs ' +
      'unprivileged user namespaces. On Ubuntu 24.04, give bwrap an AppArmor profile that allows ' +
      'userns. In Docker, add --security-opt seccomp=unconfined --security-opt apparmor=unconfined ' +
      '--security-opt systempaths=unconfined. For Kubernetes, see docs/deploying.md.',
  );
}

export async function makeRunDirs(root: string): Promise<RunPaths> {
  const paths = {
    repo: join(root, 'repo'),
    data: join(root, 'data'),
    home: join(root, 'home'),
    tmp: join(root, 'tmp'),
    tools: join(root, 'tools'),
  };
  for (const dir of Object.values(paths)) await mkdir(dir, { recursive: true });
  return paths;
}

async function resolveMount(target: string): Promise<Mount> {
  const replacesOwn = ['/proc', '/dev', '/planlock'].some((own) => isWithin(own, target));
  if (replacesOwn || isWithin(target, '/tmp') || target === '/etc') {
    throw new UserError(
      `--sandbox-mount ${target} would replace a directory that the sandbox provides. ` +
        'Name only the files or directories that runs need.',
    );
  }
  return { source: await mustExist('--sandbox-mount', target), target };
}

function mustExist(flag: string, path: string): Promise<string> {
  return realpath(path).catch(() => {
    throw new UserError(`${flag} ${path} does not exist. Create it, or correct the flag.`);
  });
}

async function selfTest(sandbox: Sandbox, scratchDir: string): Promise<string | null> {
  const root = await mkdtemp(join(scratchDir, 'self-test-'));
  try {
    const host = await makeRunDirs(root);
    const request = {
      host,
      engineBinary: await realpath('/bin/sh'),
      hiddenPaths: [],
      confinement: UNCONFINED,
    };
    const { exitCode, output } = await sandbox.run(request, {
      argv: ['/bin/sh', '-c', ': > written && test ! -e "$0" && test ! -w /usr', host.repo],
      cwd: sandbox.view(request).repo,
      env: {},
      stop: AbortSignal.timeout(30_000),
      graceMs: 0,
    });
    return exitCode === 0 ? null : output.trim() || 'a test command was not confined';
  } finally {
    await rm(root, { recursive: true, force: true });
  }
}
