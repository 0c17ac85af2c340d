import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { create as tar } from 'tar';
import { expect, it } from 'vitest';
import { CATALOG } from '#cli/demo/tools/catalog';
import { scratchDir } from '../support/scratch-dir.js';
import { zipOf } from '../support/zip.js';
import { imageVariables } from './image.js';
import { inRepo, run } from './run.js';

const VERSIONS = imageVariables('ARG');

/** Takes the file from a directory laid out like the URL, and never from the network. */
const CURL = `#!/bin/sh
while [ "$1" != --output ]; do shift; done
exec cp "$RELEASES/\${3#https://}" "$2"`;

/** The makers' releases, at the addresses from which the demo takes the engines. */
function releases(arch, listed = (line) => line) {
  const dir = scratchDir();
  const put = (url, content) => {
    const file = join(dir, url.replace('https://', ''));
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
  };
  const publish = ({ url, checksumsUrl }, archive) => {
    put(url, archive);
    const sum = createHash('sha256').update(archive).digest('hex');
    put(
      checksumsUrl,
      `${'0'.repeat(64)}  other.zip\n${listed(`${sum}  ${url.split('/').pop()}`)}\n`,
    );
  };
  for (const name of ['tofu', 'terraform']) {
    publish(CATALOG.programs[name].release({ os: 'linux', arch }), zipOf({ [name]: name }));
  }
  const version = VERSIONS.CONFTEST_VERSION;
  const base = `https://github.com/open-policy-agent/conftest/releases/download/v${version}`;
  const archive = `conftest_${version}_Linux_${arch === 'amd64' ? 'x86_64' : arch}.tar.gz`;
  put('conftest', 'conftest');
  tar({ cwd: dir, gzip: true, sync: true, file: join(dir, archive) }, ['conftest']);
  publish(
    { url: `${base}/${archive}`, checksumsUrl: `${base}/checksums.txt` },
    readFileSync(join(dir, archive)),
  );
  writeFileSync(join(dir, 'curl'), CURL, { mode: 0o755 });

  return async (args = {}) => {
    const env = { ...VERSIONS, TARGETARCH: arch, ...args };
    await run('/bin/sh', [inRepo('scripts/image-tools.sh'), join(dir, 'out')], {
      env: { ...env, PATH: `${dir}:${process.env.PATH}`, RELEASES: dir, TMPDIR: dir },
    });
    return readdirSync(join(dir, 'out'));
  };
}

it.each(['amd64', 'arm64'])('installs the engines that are tested, for %s', async (arch) => {
  expect(await releases(arch)()).toEqual(['conftest', 'terraform', 'tofu']);
});

it('can leave Terraform out', async () => {
  expect(await releases('amd64')({ TERRAFORM_VERSION: 'none' })).toEqual(['conftest', 'tofu']);
});

it.each([
  ['has another checksum', (line) => 'f'.repeat(64) + line.slice(64), 'did NOT match'],
  ['is not listed', () => '', 'no properly formatted'],
])('refuses an archive that %s', async (_, listed, message) => {
  await expect(releases('amd64', listed)()).rejects.toThrow(message);
});
