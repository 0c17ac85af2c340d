import { chromium } from 'playwright-core';
import { tools } from '../tools.js';

export function launchChromium() {
  return chromium.launch({
    executablePath: tools.chromium,
    args: [
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--disable-quic',
      '--disable-gpu',
      '--no-first-run',
      '--no-proxy-server',
      // Whatever a page or the browser asks for, nothing leaves loopback.
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
}
