import { expect, it } from 'vitest';
import { normaliseHost, parseAllowedHost } from '#core/network';
import { isGuarded, isListed, mayConnect } from './address-rules.js';
import { insideEnvironment, layOutNetwork } from './inside-network.js';
import { isExcepted, readUpstreamProxy } from './upstream-proxy.js';

// Values only: nothing here opens a socket or looks a name up.

const words = (text) => text.trim().split(/\s+/);
const allow = (text) => words(text).map(parseAllowedHost);
const to = (host, port = 443) => ({ host: normaliseHost(host), port });

it.each(
  words(`127.0.0.1 127.9.9.9 127.1 0x7f.1 2130706433 0177.0.0.1 127.0.0.1. 0 0.0.0.0 [::] [::1]
    [0:0:0:0:0:0:0:1] [::ffff:127.0.0.1] [::127.0.0.1] 169.254.169.254 169.254.170.2 0xA9FEA9FE
    2852039166 0251.0376.0251.0376 169.254.43518 [::FFFF:a9fe:a9fe] [::ffff:0:a9fe:a9fe]
    [64:ff9b::169.254.169.254] [2002:a9fe:a9fe::] [fe80::1] [fd00:ec2::254] [FD00:EC2:0::23]
    [fd20:ce::254] 100.100.100.200 168.63.129.16 192.0.0.192 224.0.0.1 255.255.255.255 [ff02::1]`),
)('guards %s, which no wildcard opens', (spelling) => {
  const address = normaliseHost(spelling);
  expect(isGuarded(address)).toBe(true);
  expect(mayConnect(allow('*'), to(spelling), address)).toBe(false);
  expect(mayConnect(allow(`${spelling}:443`), to(spelling), address)).toBe(true);
});

it.each(
  words('192.0.2.1 10.0.0.1 169.255.0.1 2001:db8::1 fd12::1 ::ffff:192.0.2.1 64:ff9b::192.0.2.1'),
)('does not guard %s', (address) => expect(isGuarded(normaliseHost(address))).toBe(false));

it.each([
  ['example.com', 'EXAMPLE.com.', true],
  ['example.com', 'www.example.com', false],
  ['example.com:443', 'example.com', true],
  ['example.com:80', 'example.com', false],
  ['*.example.com', 'a.b.example.com', true],
  ['*.example.com', 'example.com', false],
  ['*.example.com', 'badexample.com', false],
  ['*.example.com', 'a.example.com.other.test', false],
  ['sts.*.example.com', 'sts.eu-1.example.com', true],
  ['sts.*.example.com', 'sts.bucket.s3.example.com', false],
  ['s3-*.example.com', 's3-eu.example.com', true],
  ['s3-*.example.com', 'a.s3-eu.example.com', false],
  ['*.1*x', '192.0.2.1', false],
  ['*', '192.0.2.1', true],
  ['[2001:DB8:0::1]', '[2001:db8::1]', true],
])('%s lists %s: %s', (entry, host, expected) => {
  expect(isListed(allow(entry), to(host))).toBe(expected);
});

it.each([
  ['vault.test', 'vault.test', '127.0.0.1', false],
  ['vault.test', 'vault.test', '169.254.169.254', false],
  ['vault.test 127.0.0.1:443', 'vault.test', '127.0.0.1', true],
  ['vault.test 127.0.0.1:80', 'vault.test', '127.0.0.1', false],
  ['*.test 127.0.0.1:443', 'vault.test', '127.0.0.1', false],
  ['*.test', 'vault.test', '10.0.0.1', true],
  ['localhost:443', 'localhost', '::1', true],
  ['localhost:443', 'localhost', '169.254.169.254', false],
  ['local*', 'localhost', '127.0.0.1', false],
])('with %s, %s at %s may be reached: %s', (entries, host, address, expected) => {
  expect(mayConnect(allow(entries), to(host), address)).toBe(expected);
});

it('listens once for each exact port that it can, and moves the proxy out of the way', () => {
  const entries =
    'db.test:5432 db.test:22 *.test:80 web.test 10.0.0.1:22 localhost:3128 127.1:3128';

  const { listeners, hostsFile } = layOutNetwork(allow(entries));

  expect(listeners.map(({ host, port }) => `${host}:${port}`)).toEqual(
    words('127.0.0.1:3129 127.77.0.0:5432 127.77.0.0:22 127.0.0.1:3128'),
  );
  expect(hostsFile).toBe('127.77.0.0 db.test\n127.0.0.1 localhost\n');
});

it("replaces a run's own proxy variables", () => {
  const given = { no_proxy: '*', ALL_PROXY: 'x', HTTPS_PROXY: 'x', KEPT: 'x' };
  const proxy = 'http://127.0.0.1:3128';

  expect(insideEnvironment(given, proxy, null)).toEqual({
    KEPT: 'x',
    ...Object.fromEntries(
      words('HTTP_PROXY HTTPS_PROXY http_proxy https_proxy').map((name) => [name, proxy]),
    ),
  });
});

it("follows the worker's NO_PROXY, and refuses a proxy of another kind", () => {
  const env = { HTTPS_PROXY: 'proxy.test:8080', no_proxy: '.corp.test, git.test:22,10.0.0.0/8' };
  const goesDirect = (host, port, address = '192.0.2.1') =>
    isExcepted(readUpstreamProxy(env), to(host, port), address);

  expect([goesDirect('a.corp.test', 1), goesDirect('git.test', 22)]).toEqual([true, true]);
  expect([goesDirect('acorp.test', 1), goesDirect('git.test', 443)]).toEqual([false, false]);
  expect(goesDirect('db.test', 1, '10.1.2.3')).toBe(true);
  expect(() => readUpstreamProxy({ HTTPS_PROXY: 'socks5://proxy.test' })).toThrow('HTTPS_PROXY');
});
