import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { connect } from 'node:tls';
import { expect, it, vi } from 'vitest';
import { makeCertificate } from '../../../../test/support/certificate.js';
import { listenForTest } from '../../../../test/support/loopback.js';
import { scratchDir } from '../../../../test/support/scratch-dir.js';
import { followCertificate, readCertificate } from './certificate.js';

it('keeps its certificate while the files are broken, and takes up a renewed one', async () => {
  const dir = scratchDir();
  const files = makeCertificate(dir, 'old');
  const server = createServer(await readCertificate(files));
  const port = Number((await listenForTest(server as any)).split(':')[1]);
  const servedName = async () => {
    const socket = connect({ host: '127.0.0.1', port, rejectUnauthorized: false });
    await once(socket, 'secureConnect');
    const { CN } = socket.getPeerCertificate().subject;
    socket.destroy();
    return CN;
  };
  const warn = vi.fn<() => void>();
  writeFileSync(files.certFile, '');

  followCertificate(server, files, { warn }, 10);

  await expect.poll(() => warn.mock.calls.length, { timeout: 30_000 }).toBeGreaterThan(0);
  expect(await servedName()).toBe('old');
  makeCertificate(dir, 'new');
  await expect.poll(servedName, { timeout: 30_000 }).toBe('new');
});
