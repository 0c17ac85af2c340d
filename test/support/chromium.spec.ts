import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ensureChromium } from './chromium.js';
import { scratchDir } from './scratch-dir.js';

function machineWith(programs, { isRoot = false } = {}) {
  const bin = scratchDir();
  for (const [name, script] of Object.entries(programs)) {
    writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  const platform = { os: 'linux', arch: 'amd64' };
  return { bin, host: { platform, isRoot, env: { PATH: bin }, report: () => {} } };
}

describe('Chromium', () => {
  it('is the first on PATH that starts', async () => {
    const { bin, host } = machineWith({
      'chromium-browser': 'exit 1',
      'google-chrome': 'echo Google Chrome 150.0',
    });

    expect(await ensureChromium(host)).toBe(join(bin, 'google-chrome'));
  });

  it("comes from the system's packages for root", async () => {
    const { bin, host } = machineWith(
      {
        package: 'echo Chromium 150.0',
        'apt-get': '[ "$*" != "install -y chromium" ] || /bin/cp "$PATH/package" "$PATH/chromium"',
      },
      { isRoot: true },
    );

    expect(await ensureChromium(host)).toBe(join(bin, 'chromium'));
  });

  it('is one line to run for anyone else', async () => {
    const { host } = machineWith({ 'apt-get': 'exit 1' });

    await expect(ensureChromium(host)).rejects.toThrow(
      'chromium is missing. Run: sudo apt-get install -y chromium',
    );
  });
});
