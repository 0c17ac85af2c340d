import { UserError } from '#core/errors';
import { findOnPath, isExecutable, run, type Host } from '#cli/demo/tools/host';
import { installSystemPackage } from '#cli/demo/tools/system-package';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MAC_APPS = ['Chromium', 'Google Chrome'].map(
  (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
);

/** Finds Chromium or Chrome, or else installs the system's package. */
export async function ensureChromium(host: Host): Promise<string> {
  const present = await findChromium(host);
  if (present !== undefined) return present;
  if (host.platform.os === 'darwin') {
    throw new UserError('chromium is missing. Run: brew install --cask google-chrome');
  }
  await installSystemPackage(host, 'chromium');
  const installed = await findChromium(host);
  if (installed !== undefined) return installed;
  throw new UserError('Put a chromium or google-chrome that starts on PATH, then try again.');
}

async function findChromium(host: Host): Promise<string | undefined> {
  const apps = host.platform.os === 'darwin' ? MAC_APPS.filter(isExecutable) : [];
  for (const file of [...NAMES.flatMap((name) => findOnPath(host, name) ?? []), ...apps]) {
    // Ubuntu's `chromium-browser` may be only a script that points to a snap.
    const output = await run(file, ['--version'], { env: host.env, timeout: 60_000 }).catch(
      () => '',
    );
    if (/\d+\.\d+/.test(output)) return file;
  }
  return undefined;
}
