import { UserError } from '#core/errors';
import { findExposed, type HiddenPath, type Mount, type SystemFiles } from './mounts.js';
import type { RunPaths, SandboxCommand } from './sandbox.js';

/** Saved plans hold these paths, so changing one breaks every plan that is waiting. */
export const INSIDE = {
  repo: '/planlock/repo',
  data: '/planlock/data',
  home: '/planlock/home',
  tmp: '/tmp',
  tools: '/planlock/tools',
  engineDir: '/planlock/engine',
  providerMirror: '/planlock/providers',
} as const;

export const RUN_USER_ID = 1000;

const ISOLATION = [
  ['--unshare-user', '--unshare-pid', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup'],
  ['--disable-userns', '--cap-drop', 'ALL', '--die-with-parent', '--new-session'],
  ['--uid', `${RUN_USER_ID}`, '--gid', `${RUN_USER_ID}`],
].flat();

/** Files in memory count for no process, so the watchdog would miss them. */
const IN_MEMORY = ['--size', `${64 * 1024 * 1024}`, '--tmpfs'];

export interface SandboxLayout {
  host: RunPaths;
  system: SystemFiles;
  /** The engine, the providers and the operator's mounts. */
  readOnlyMounts: Mount[];
  hidden: HiddenPath[];
}

export function bubblewrapArgs(
  { host, system, readOnlyMounts, hidden }: SandboxLayout,
  command: Pick<SandboxCommand, 'cwd' | 'env' | 'readOnly'>,
): string[] {
  const mounts = [...system.mounts, ...readOnlyMounts];
  const bindWorkspace = command.readOnly ? '--ro-bind' : '--bind';
  const covers = mounts.flatMap((mount) => findExposed(mount, hidden));
  const args = [
    ISOLATION,
    ['--proc', '/proc', '--dev', '/dev', '--bind', host.tmp, INSIDE.tmp],
    [...IN_MEMORY, '/dev/shm'],
    ...shieldsInTmp(mounts).map((dir) => [...IN_MEMORY, dir]),
    ...system.links.map(({ path, pointsTo }) => ['--symlink', pointsTo, path]),
    ...mounts.map((mount) => mountArgs(mount, hidden)),
    ['--ro-bind', host.tools, INSIDE.tools],
    ['--ro-bind', `${host.tools}/passwd`, '/etc/passwd'],
    ['--ro-bind', `${host.tools}/group`, '/etc/group'],
    [bindWorkspace, host.repo, INSIDE.repo, bindWorkspace, host.data, INSIDE.data],
    ['--bind', host.home, INSIDE.home],
    ...covers.filter((cover) => cover.isDirectory).map(({ path }) => ['--remount-ro', path]),
    ['--remount-ro', '/', '--remount-ro', '/proc', '--remount-ro', '/dev', '--chdir', command.cwd],
    ...Object.entries(command.env).map(([name, value]) => ['--setenv', name, value]),
  ].flat();
  // The arguments travel separated by NUL, so one inside a value would begin an option.
  if (args.some((arg) => arg.includes('\0'))) {
    throw new UserError('A variable or path of this run holds a NUL character. Remove it.');
  }
  return args;
}

function mountArgs(mount: Mount, hidden: HiddenPath[]): string[] {
  const covers = findExposed(mount, hidden).flatMap(({ path, isDirectory }) =>
    isDirectory ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path],
  );
  return ['--ro-bind', mount.source, mount.target, ...covers];
}

/**
 * A run keeps its `/tmp` from step to step. If it could swap a mount point's parent for a link,
 * bubblewrap would follow that link on the host while it sets up the next step.
 */
function shieldsInTmp(mounts: Mount[]): string[] {
  const parents = mounts.flatMap(({ target }) => /^\/tmp\/[^/]+(?=\/)/.exec(target) ?? []);
  return [...new Set(parents)];
}
