import { messageOf, UserError } from '#core/errors';
import { findOnPath, run, withProgress, type Host } from './host.js';

const TIMEOUT_MS = 10 * 60_000;

const MANAGERS = [
  { name: 'apt-get', refresh: ['update'], install: ['install', '-y'] },
  { name: 'dnf', install: ['install', '-y'] },
  { name: 'zypper', install: ['--non-interactive', 'install'] },
  { name: 'pacman', install: ['-S', '--noconfirm'] },
  { name: 'apk', install: ['add'] },
];

/** Only root installs. Anyone else is told the command, and is never asked for a password. */
export async function installSystemPackage(host: Host, name: string): Promise<void> {
  for (const { name: manager, refresh, install } of MANAGERS) {
    const file = findOnPath(host, manager);
    if (file === undefined) continue;
    const command = [manager, ...install, name].join(' ');
    if (!host.isRoot) throw new UserError(`${name} is missing. Run: sudo ${command}`);

    const env = { ...host.env, DEBIAN_FRONTEND: 'noninteractive' };
    try {
      return await withProgress(host, `Installing ${name} with ${manager}`, async () => {
        if (refresh) await run(file, refresh, { env, timeout: TIMEOUT_MS });
        await run(file, [...install, name], { env, timeout: TIMEOUT_MS });
      });
    } catch (error) {
      throw new UserError(`Cannot install ${name} (${messageOf(error)}). Run: ${command}`);
    }
  }
  throw new UserError(`${name} is missing. Install your system's ${name} package.`);
}
