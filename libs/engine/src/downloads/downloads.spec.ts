import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readKey, reformatKey } from 'openpgp';
import { describe, expect, it } from 'vitest';
import { newKey, sign, startReleaseSite } from '../../../../test/support/release-site.js';
import { zipOf } from '../../../../test/support/zip.js';
import { ProviderCache } from '../providers/provider-cache.js';
import { DownloadDir, PLATFORM } from './download-dir.js';
import { EngineStore } from './engine-store.js';
import { followLink, NotFetchedError } from './http.js';
import { MAKERS_KEYS } from './makers-keys.js';

const openStore = async (settings) =>
  new EngineStore(await DownloadDir.open(settings.dir), settings);
const openCache = async ({ dir, registries }) =>
  ProviderCache.open(await DownloadDir.open(dir), registries);
const filesIn = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true }).filter((one) => one.isFile());

it.each([
  ['terraform', 'C874011F0AB405110D02105534365D9472D7468F', 'c820c6d5cd27ab87'],
  ['opentofu', 'E3E6E43D84CB852EADB0051D0C0AF313E5FD9F80', '0c0af313e5fd9f80'],
])(
  "has the published key of %s's makers, fit to verify with",
  async (name, fingerprint, signer) => {
    const key = await readKey({ armoredKey: MAKERS_KEYS[name] });

    expect(key.getFingerprint().toUpperCase()).toBe(fingerprint);
    const signing = await key.getSigningKey(undefined, new Date('2026-12-01'));
    expect(signing.getKeyID().toHex()).toBe(signer);
  },
);

describe.each(['terraform', 'opentofu'])('a release of %s', (name) => {
  const engine = { name, version: '1.9.0' };

  it('is installed once and read-only, though the connection is cut', async () => {
    const site = await startReleaseSite();
    const settings = site.downloads();
    await site.release(name, '1.9.0', 'the program');
    site.faults.push({ path: /zip$|gz$/, kind: 'cut' });
    const store = await openStore(settings);

    const [path, same] = await Promise.all([store.ensure(engine), store.ensure(engine)]);

    expect([readFileSync(path, 'utf8'), statSync(path).mode & 0o777]).toEqual([
      'the program',
      0o555,
    ]);
    expect([same, await (await openStore(settings)).ensure(engine)]).toEqual([path, path]);
    expect(site.count(/zip$|gz$/)).toBe(2);
    const offline = await openStore({ ...settings, releaseSites: null });
    expect(await offline.ensure(engine)).toBe(path);
    expect(await offline.ensure({ name, version: '1.9.1' })).toBeNull();
  });

  it('is refused unless signature and checksum are good, and leaves nothing', async () => {
    const site = await startReleaseSite();
    const settings = site.downloads();
    const store = await openStore(settings);
    const refusalAfter = async (spoil) => {
      await spoil(await site.release(name, '1.9.0', 'the program'));
      return store.ensure(engine).catch(({ message }) => message);
    };
    const { files } = site;

    expect(await refusalAfter(({ archive }) => files.set(archive, Buffer.from('other')))).toMatch(
      /1\.9\.0 could not be installed: .* does not match its signed checksum/,
    );
    expect(
      await refusalAfter(({ sums }) => files.set(sums, Buffer.from(`${files.get(sums)}\n`))),
    ).toContain('is not signed by a trusted key');
    expect(
      await refusalAfter(async ({ sums, signature }) =>
        files.set(signature, await sign(files.get(sums), await newKey())),
      ),
    ).toContain('is not signed by a trusted key');
    expect(await refusalAfter(({ signature }) => files.delete(signature))).toContain('HTTP 404');
    expect(filesIn(settings.dir)).toEqual([]);

    await site.release(name, '1.9.0', 'the program');
    const trustingMakers = await openStore({ ...settings, releaseKeys: null });
    await expect(trustingMakers.ensure(engine)).rejects.toThrow('not signed by a trusted key');
    expect(existsSync(await store.ensure(engine))).toBe(true);
  });
});

it('takes an old release by its second signature, from a key that was renewed since', async () => {
  const site = await startReleaseSite();
  const { sums, signature } = await site.release('terraform', '1.0.0', 'the program');
  const old = await newKey({ date: new Date('2021-01-01'), keyExpirationTime: 86_400 * 365 });
  const signed = await sign(site.files.get(sums), old, new Date('2021-06-01'));
  site.files.set(signature.replace('.sig', '.72D7468F.sig'), signed);
  const renewed = await reformatKey({ privateKey: old.privateKey, userIDs: { name: 'Releases' } });
  const store = await openStore({ ...site.downloads(), releaseKeys: renewed.publicKey });

  expect(existsSync(await store.ensure({ name: 'terraform', version: '1.0.0' }))).toBe(true);
});

it('lets two workers that share a directory fetch one provider at once', async () => {
  const site = await startReleaseSite();
  const settings = site.downloads();
  const { zh } = await site.provider('dns', '1.0.0', zipOf({ program: 'one', 'docs/a': 'two' }));
  const caches = [await openCache(settings), await openCache(settings)];
  const address = `${site.host}/acme/dns`;

  const hashes = await Promise.all(caches.map((cache) => cache.ensure(address, '1.0.0')));

  expect(hashes).toMatchObject([{ zh }, { zh }]);
  expect(readFileSync(join(caches[0].mirror, address, '1.0.0', PLATFORM, 'docs/a'), 'utf8')).toBe(
    'two',
  );
  expect(
    filesIn(settings.dir)
      .map((one) => one.name)
      .toSorted(),
  ).toEqual(['a', 'hashes.json', 'program']);
});

it('caches no provider that is forged, unsigned, reaches outside or is on another host', async () => {
  const site = await startReleaseSite();
  const settings = site.downloads();
  const cache = await openCache(settings);
  const ensure = (type, version = '1.0.0') => cache.ensure(`${site.host}/acme/${type}`, version);
  const archive = zipOf({ program: 'one' });
  site.files.set((await site.provider('swapped', '1.0.0', archive)).archive, zipOf({ a: 'b' }));
  site.files.set(
    (await site.provider('forged', '1.0.0', archive)).signature,
    await sign('', site.key),
  );
  (await site.provider('unsigned', '1.0.0', archive)).answer.signing_keys = null;
  await site.provider('escaping', '1.0.0', zipOf({ '../../../outside': 'one' }));

  await expect(ensure('swapped')).rejects.toThrow('does not match its signed checksum');
  await expect(ensure('forged')).rejects.toThrow('is not signed by a trusted key');
  await expect(ensure('unsigned')).rejects.toThrow(NotFetchedError);
  await expect(ensure('escaping')).rejects.toThrow('invalid relative path');
  await expect(ensure('swapped', '../1.0.0')).rejects.toThrow('not a version');
  expect(filesIn(settings.dir)).toEqual([]);
  const addresses = [`${site.host}/acme/dns`, `${site.host}/../dns`, 'example.test/acme/dns'];
  expect(addresses.map((address) => cache.serves(address))).toEqual([true, false, false]);
});

it('follows no link from https to anything else', () => {
  expect(followLink('/b', 'https://one.test/a')).toBe('https://one.test/b');
  expect(() => followLink('http://two.test/', 'https://one.test/a')).toThrow('not https');
  expect(() => followLink('file:///etc/hosts', 'http://one.test/a')).toThrow('not https');
});
