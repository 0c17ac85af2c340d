import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { makeCertificate } from '../../support/certificate.js';
import { argsOf } from '../../support/cluster/node-process.js';
import { forward } from '../../support/forge/forward.js';
import { git } from '../../support/forge/git.js';
import { startGithubRig, type Files } from '../../support/forge/index.js';
import { sendJson } from '../../support/forge/loopback.js';
import { Daemon, reservePort, serviceDir } from '../../support/services/daemon.js';
import { program } from '../../support/tools.js';
import { Served } from './contender.js';
import { engineEnvironment } from './workload.js';

type Rig = Awaited<ReturnType<typeof startGithubRig>>;

function hasOnlyLoopback(): boolean {
  return Object.values(networkInterfaces())
    .flat()
    .every((address) => address?.internal);
}

export async function startAtlantis(files: Files): Promise<Served> {
  if (!hasOnlyLoopback())
    throw new Error('Atlantis listens on every interface. Use: npm run bench');
  const rig = await startGithubRig();
  const dir = serviceDir('atlantis');
  const front = await serveOverTls(rig, dir);
  const [port, dataDir] = [await reservePort(), join(dir, 'data')];
  const flags = {
    port: String(port),
    'data-dir': dataDir,
    'gh-hostname': front.host,
    'gh-user': rig.settings.user,
    'gh-token': rig.settings.token,
    'repo-whitelist': '*',
  };
  const daemon = new Daemon({
    file: await program('atlantis'),
    args: ['server', ...argsOf(flags)],
    dir,
    options: { env: { ...engineEnvironment(dir), SSL_CERT_FILE: front.certFile } },
    signal: 'KILL',
    probe: () => fetch(`http://127.0.0.1:${port}/healthz`),
  });
  onTestFinished(async () => {
    await daemon.stop();
    await rig.stop();
  });
  await daemon.start();
  rig.webhooks.sendTo(`http://127.0.0.1:${port}/events`);
  return new Served(rig, await rig.createRepo(files), dataDir);
}

/** Atlantis speaks only HTTPS, and asks for a pull's files, which Planlock gets from git. */
async function serveOverTls(rig: Rig, dir: string) {
  const { certFile, keyFile } = makeCertificate(dir, 'forge', [
    '-addext',
    'subjectAltName=IP:127.0.0.1',
  ]);
  const keys = { cert: readFileSync(certFile), key: readFileSync(keyFile) };
  const answer = async (request: IncomingMessage, response: ServerResponse) => {
    const { url = '', method = 'GET', headers } = request;
    const [, repo, number] = /\/repos\/(.+)\/pulls\/(\d+)\/files/.exec(url) ?? [];
    if (repo) return sendJson(response, 200, await changedFiles(rig, repo, Number(number)));
    const asBot = { ...headers, authorization: `token ${rig.settings.token}` };
    const reply = await forward(rig.api.url + url, method, asBot, await buffer(request));
    response.writeHead(reply.status, reply.headers).end(reply.body);
  };
  const server = createServer(keys, (request, response) => void answer(request, response));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, certFile };
}

async function changedFiles({ driver }: Rig, repo: string, number: number) {
  const range = `main...${driver.pull(repo, number).headSha}`;
  const names = await git(driver.repo(repo).dir, ['diff', '--name-only', range]);
  return names.split('\n').map((filename) => ({ filename, status: 'modified' }));
}
