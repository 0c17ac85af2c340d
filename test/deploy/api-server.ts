import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Daemon, reservePort, serviceDir } from '../support/services/daemon.js';
import { program } from '../support/tools.js';
import { run } from './run.js';

const flagsOf = (flags: object) => Object.entries(flags).map(([name, is]) => `--${name}=${is}`);

async function startEtcd() {
  const [url, peerUrl] = [await reservePort(), await reservePort()].map(
    (port) => `http://127.0.0.1:${port}`,
  );
  const daemon = new Daemon({
    file: await program('etcd'),
    args: flagsOf({
      'listen-client-urls': url,
      'advertise-client-urls': url,
      'listen-peer-urls': peerUrl,
      'initial-advertise-peer-urls': peerUrl,
      'initial-cluster': `default=${peerUrl}`,
    }),
    dir: serviceDir('etcd'),
    signal: 'KILL',
    probe: () => fetch(`${url}/health`),
  });
  await daemon.start();
  return { url, stop: () => daemon.stop() };
}

/** A real Kubernetes API on loopback. It has no controllers and no nodes, so it runs no pod. */
export async function startApiServer() {
  const [file, client] = [await program('kube-apiserver'), await program('kubectl')];
  const etcd = await startEtcd();
  const [dir, port, token] = [serviceDir('kube'), await reservePort(), randomUUID()];
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(join(dir, 'accounts.key'), privateKey.export({ type: 'sec1', format: 'pem' }));
  writeFileSync(join(dir, 'tokens.csv'), `${token},admin,admin,system:masters\n`);
  const kubeconfig = join(dir, 'kubeconfig');
  const cluster = { server: `https://127.0.0.1:${port}`, 'certificate-authority': 'apiserver.crt' };
  const config = {
    clusters: [{ name: 'test', cluster }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    'current-context': 'test',
  };
  writeFileSync(kubeconfig, JSON.stringify(config), { mode: 0o600 });
  const kubectl = (args: string[], input?: object) =>
    run(client, args, { env: { KUBECONFIG: kubeconfig, HOME: dir } }, JSON.stringify(input));

  const daemon = new Daemon({
    file,
    args: flagsOf({
      'etcd-servers': etcd.url,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'endpoint-reconciler-type': 'none',
      'secure-port': port,
      'cert-dir': dir,
      'token-auth-file': 'tokens.csv',
      'authorization-mode': 'RBAC',
      'service-account-issuer': cluster.server,
      'service-account-key-file': 'accounts.key',
      'service-account-signing-key-file': 'accounts.key',
      'service-cluster-ip-range': '10.96.0.0/24',
    }),
    dir,
    signal: 'KILL',
    probe: () => kubectl(['get', '--raw=/readyz']),
  });
  const stop = () => daemon.stop().then(etcd.stop);
  await daemon.start().catch(async (error) => {
    await stop();
    throw error;
  });
  return { kubeconfig, kubectl, stop };
}
