import type { ChildProcess } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { Server } from 'node:net';
import { join } from 'node:path';
import type { Mount } from '../mounts.js';
import type { Egress } from './egress.js';
import { insideEnvironment, layOutNetwork, type Listener } from './inside-network.js';
import { Relay } from './relay.js';

/** A socket stays in the namespace where it was made, whichever process holds it. */
const HAND_OUT_LISTENERS = `
  const { once } = require('node:events');
  (async () => {
    for (const [index, place] of JSON.parse(process.argv[1]).entries()) {
      const server = require('node:net').createServer().listen(place);
      await once(server, 'listening');
      await new Promise((sent) => process.send(index, server, sent));
    }
    process.exit(0);
  })().catch((error) => {
    console.error('The network of this run could not be set up: ' + error.message);
    process.exit(1);
  });`;

/** Descriptor 5 is the channel to the worker, which is closed before the sandbox exists. */
const LISTEN_THEN_START =
  '"$1" -e "$2" "$3" 3>&- 4>&- || exit 125; shift 3; exec /usr/bin/env -i "$@" 5>&-';

/**
 * What to put before a sandbox's command line to start it in an empty network namespace. Only
 * Planlock's own code runs in this outer layer, as the root of a user namespace so that it can
 * listen on a low port. The sandbox is a further user namespace, with no rights over the network.
 */
function inNetworkNamespace(bwrap: string, listeners: Listener[]): [string, ...string[]] {
  const places = JSON.stringify(listeners.map(({ host, port }) => ({ host, port })));
  const args = [
    ['--unshare-user', '--unshare-net', '--die-with-parent', '--dev-bind', '/', '/'],
    ['--uid', '0', '--gid', '0', '--cap-add', 'ALL', '--'],
    ['/bin/sh', '-c', LISTEN_THEN_START, 'sh', process.execPath, HAND_OUT_LISTENERS, places],
  ];
  return [bwrap, ...args.flat()];
}

/** One command's network namespace, whose only ways out are sockets that the worker holds. */
export interface OwnNetwork {
  launcher: [string, ...string[]];
  hostsFile: Mount;
  env(given: Record<string, string>): Record<string, string>;
  adoptListeners(launched: ChildProcess): void;
  close(): void;
}

export async function openNetwork(
  egress: Egress,
  bwrap: string,
  privateDir: string,
): Promise<OwnNetwork> {
  const { allow, stateUrl } = egress.options;
  const { listeners, proxyUrl, hostsFile } = layOutNetwork(allow);
  const source = join(privateDir, 'hosts');
  await writeFile(source, hostsFile);
  const relay = new Relay(egress, proxyUrl);
  return {
    launcher: inNetworkNamespace(bwrap, listeners),
    hostsFile: { source, target: '/etc/hosts' },
    env: (given) => insideEnvironment(given, proxyUrl, stateUrl),
    adoptListeners(launched) {
      launched.on('message', (index, handle) => {
        const listener = listeners[Number(index)];
        if (listener && handle instanceof Server) relay.serve(handle, listener.forwardsTo);
      });
    },
    close: () => relay.close(),
  };
}
