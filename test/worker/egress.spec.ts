import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { parseAllowedHost } from '#core/network';
import { Redactor } from '#review/redactor';
import { Egress } from '#sandbox/egress/egress';
import { readUpstreamProxy, tunnel } from '#sandbox/egress/upstream-proxy';
import { makeRunDirs, openSandbox } from '#sandbox/open-sandbox';
import { withRefusals } from '#worker/run/confinement';
import { listenForTest } from '../support/loopback.js';
import { scratchDir } from '../support/scratch-dir.js';
import { tools } from '../support/tools.js';
import { startSite } from '../support/web-site.js';

const NEVER = new AbortController().signal;

/** Every name is one of the test's own servers. */
function egressAllowing(...hosts) {
  const lookedUp: string[] = [];
  const resolve = async (name) => (lookedUp.push(name), ['127.0.0.1']);
  const allow = hosts.map(parseAllowedHost);
  return { lookedUp, egress: new Egress({ allow, stateUrl: null, upstream: null, resolve }) };
}

it('resolves listed names outside, once, and forwards plain TCP to an exact name and port', async () => {
  const site = await startSite();
  const port = site.http.split(':')[1];
  // The last is only listened for, to show that a low port can be.
  const entries = [`db.test:${port}`, '*.wild.test', site.http, 'db.test:22'];
  const { egress, lookedUp } = egressAllowing(...entries);
  const dir = scratchDir();
  const sandbox = await openSandbox({
    kind: 'bubblewrap',
    mounts: [],
    providerMirror: null,
    hiddenPaths: [],
    searchPath: tools.path,
    scratchDir: dir,
  });
  const host = await makeRunDirs(dir);
  const script = `
    curl -sS --noproxy '*' db.test:${port}/forwarded
    curl -sS a.wild.test:${port}/; curl -sS other.test:${port}/
    head -c 5000000 /dev/zero | curl -sS -p --data-binary @- db.test:${port}/ | wc -c`;

  const { output } = await sandbox.run(
    { host, engineBinary: tools.tofu, hiddenPaths: [], confinement: { egress, watchdog: null } },
    { argv: ['/bin/sh', '-c', script], cwd: '/', env: {}, stop: NEVER, graceMs: 0 },
  );

  expect(output.trim().split('\n')).toEqual([
    `served /forwarded for db.test:${port} `,
    "Refused by Planlock's network rule",
    "Refused by Planlock's network rule",
    String(5_000_000 + `served / for db.test:${port} \n`.length),
  ]);
  expect(lookedUp).toEqual(['db.test', 'a.wild.test', 'db.test']);
});

it('lists a bounded number of refusals, without the secrets in their names', async () => {
  const port = Number((await listenForTest(createServer())).split(':')[1]);
  const { egress } = egressAllowing();
  const more = Array.from({ length: 25 }, (_, index) => `n${index}.test`);
  for (const name of ['Hunter2Secret.test', 'hunter2secret.test', 'n0.test', ...more]) {
    await expect(egress.connect(name, port, NEVER)).rejects.toThrow('network rule');
  }
  const redactor = new Redactor();
  redactor.learn(['Hunter2Secret']);

  const report = withRefusals({ log: '', shownLog: '' }, egress, redactor);

  expect(JSON.stringify(report)).not.toMatch(/hunter2/i);
  expect(report.refusals.listed).toHaveLength(20);
  expect(report.log).toContain(`Refused n0.test:${port} 2 times`);
  expect(report.log).toContain('Refused 7 more.');
});

it("asks the worker's own proxy for the address that was checked", async () => {
  const proxy = createServer().on('connect', ({ url, headers }, socket) => {
    const isKnown = headers['proxy-authorization'] === `Basic ${btoa('ada:p@ss')}`;
    socket.end(isKnown ? `HTTP/1.1 200 OK\r\n\r\nto ${url}` : 'HTTP/1.1 407 Who\r\n\r\n');
  });
  const at = await listenForTest(proxy);
  const through = (HTTPS_PROXY) =>
    tunnel(readUpstreamProxy({ HTTPS_PROXY }), '127.0.0.1', Number(at.split(':')[1]), NEVER);

  expect(await text(await through(`http://ada:p%40ss@${at}`))).toBe(`to ${at}`);
  await expect(through(at)).rejects.toThrow('HTTPS_PROXY answered 407');
});
