import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import * as pgp from 'openpgp';
import { create } from 'tar';
import { PLATFORM } from '#engine/downloads/download-dir';
import { listenForTest } from './loopback.js';
import { scratchDir } from './scratch-dir.js';
import { zipOf } from './zip.js';

export const sha256 = (data) => createHash('sha256').update(data).digest('hex');

export function newKey(options = {}) {
  return pgp.generateKey({ userIDs: { name: 'Releases' }, format: 'object', ...options });
}

export async function sign(data, { privateKey }, date?: Date) {
  const message = await pgp.createMessage({ binary: Buffer.from(data) });
  const options = { message, signingKeys: privateKey, date };
  return Buffer.from(await pgp.sign({ ...options, detached: true, format: 'binary' }));
}

function tarOf(name, content) {
  const cwd = scratchDir();
  writeFileSync(join(cwd, name), content);
  return create({ cwd, gzip: true, sync: true }, [name]).read();
}

/** Both makers' release sites and a provider registry, on loopback for one test. */
export async function startReleaseSite() {
  const key = await newKey();
  const files = new Map<string, any>();
  const requests: string[] = [];
  /** Each is used up by the first request whose path it matches. */
  const faults: { path: RegExp; kind: 'cut' | 'unavailable' }[] = [];
  const host = await listenForTest(
    createServer(({ url }, response) => {
      requests.push(url);
      const file = files.get(url);
      const index = faults.findIndex(({ path }) => path.test(url));
      const [fault] = index < 0 ? [] : faults.splice(index, 1);
      if (!file || fault?.kind === 'unavailable') return response.writeHead(file ? 503 : 404).end();
      const body = Buffer.isBuffer(file) ? file : Buffer.from(JSON.stringify(file));
      response.writeHead(200, { 'content-length': body.length });
      if (!fault) return response.end(body);
      return response.write(body.subarray(0, body.length >> 1), () => response.destroy());
    }),
  );
  const url = `http://${host}`;
  files.set('/terraform/index.json', { versions: {} });
  files.set('/api.json', { versions: [] });
  files.set('/.well-known/terraform.json', { 'providers.v1': '/v1/providers/' });

  async function publish(stem, extension, signatureExtension, archive) {
    const path = `${stem}_${PLATFORM}.${extension}`;
    const sums = `${sha256('other')}  other.zip\n${sha256(archive)}  ${path.split('/').at(-1)}\n`;
    const signature = `${stem}_SHA256SUMS.${signatureExtension}`;
    files.set(path, archive).set(`${stem}_SHA256SUMS`, Buffer.from(sums));
    files.set(signature, await sign(sums, key));
    return { archive: path, sums: `${stem}_SHA256SUMS`, signature, zh: `zh:${sha256(archive)}` };
  }

  return {
    host,
    url,
    key,
    files,
    requests,
    faults,
    count: (pattern) => requests.filter((path) => pattern.test(path)).length,

    /** For a worker with an empty directory of its own. */
    downloads: (dir = scratchDir()) => ({
      dir,
      releaseSites: { terraform: url, opentofu: url },
      releaseKeys: key.publicKey.armor(),
      registries: new Map([[host, url]]),
    }),

    release(name, version, program) {
      if (name === 'opentofu') {
        files.get('/api.json').versions.push({ id: version });
        return publish(`/v${version}/tofu_${version}`, 'tar.gz', 'gpgsig', tarOf('tofu', program));
      }
      files.get('/terraform/index.json').versions[version] = {};
      const archive = zipOf({ 'LICENSE.txt': 'Terms', terraform: program });
      return publish(`/terraform/${version}/terraform_${version}`, 'zip', 'sig', archive);
    },

    /** Its address is `<host>/acme/<type>`. */
    async provider(type, version, archive) {
      const base = `/v1/providers/acme/${type}`;
      const paths = await publish(`/files/${type}_${version}`, 'zip', 'sig', archive);
      const known = files.get(`${base}/versions`)?.versions ?? [];
      files.set(`${base}/versions`, { versions: [...known, { version }] });
      const answer = {
        filename: paths.archive.split('/').at(-1),
        download_url: paths.archive,
        shasums_url: url + paths.sums,
        shasums_signature_url: url + paths.signature,
        signing_keys: { gpg_public_keys: [{ ascii_armor: key.publicKey.armor() }] },
      };
      files.set(`${base}/${version}/download/${PLATFORM.replace('_', '/')}`, answer);
      return { ...paths, answer };
    },
  };
}
